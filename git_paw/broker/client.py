"""Calling the broker.

On http.client, which loads in 3 ms where httpx takes 100, and never uses a proxy.
"""

import http.client
import json
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from git_paw.errors import PawError


class Unreachable(PawError):
    pass


class Client(NamedTuple):
    url: str
    token: str

    def request(self, method: str, path: str, body: object = None, timeout: float = 10) -> Any:
        connection = http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=timeout)
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        try:
            connection.request(method, path, None if body is None else json.dumps(body), headers)
            response = connection.getresponse()
            answer = json.loads(response.read())
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise Unreachable(
                f"the broker at {self.url} does not answer: {error}",
                "`git paw doctor` says why; `git paw start` brings it back.",
            ) from None
        finally:
            connection.close()
        if response.status >= 400:
            raise PawError(f"the broker answered {response.status}: {answer.get('error')}")
        return answer

    def status(self, timeout: float = 10) -> Any:
        return self.request("GET", "/status", timeout=timeout)
