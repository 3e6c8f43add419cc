"""A session's broker, called over HTTP as another tool would."""

import http.client
import json
from pathlib import Path
from urllib.parse import urlsplit


def message(kind, agent_id, **payload):
    payload = {name.rstrip("_"): value for name, value in payload.items()}
    return {"type": f"agent.{kind}", "agent_id": agent_id, "payload": payload}


def feedback(agent_id, text):
    return message("feedback", agent_id, from_="supervisor", errors=[text])


class Broker:
    def __init__(self, project):
        broker = project.status()["broker"]
        self.address = urlsplit(broker["url"]).netloc
        self.headers = {
            "Authorization": f"Bearer {Path(broker['token_file']).read_text()}",
            "Content-Type": "application/json",
        }

    def begin(self, method, path, body=None, headers=None):
        connection = http.client.HTTPConnection(self.address, timeout=120)
        connection.request(method, path, body, self.headers if headers is None else headers)
        return connection

    def finish(self, connection):
        try:
            response = connection.getresponse()
            return response.status, json.load(response)
        finally:
            connection.close()

    def call(self, *request, **options):
        return self.finish(self.begin(*request, **options))

    def get(self, path):
        code, answer = self.call("GET", path)
        assert code == 200, answer
        return answer

    def publish(self, document):
        code, answer = self.call("POST", "/publish", json.dumps(document))
        assert code == 202, answer
        return answer["seq"]

    def mail(self, name):
        return self.get(f"/messages/{name}")["messages"]

    def log(self):
        return [entry["message"] for entry in self.get("/log")["entries"]]
