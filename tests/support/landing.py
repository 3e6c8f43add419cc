"""What the tests of conflicts and merging share."""

import json


def lines(**changed):
    """A file of 30 lines; `l3="x"` replaces one."""
    return "".join(f"{changed.get(f'l{n}', f'line {n}')}\n" for n in range(30))


def checks(project, command, more=""):
    project.configure(f"[supervisor]\ntest_command = {json.dumps(command)}\n{more}")
    project.write({".git/info/exclude": ".git-paw/\n"})


def messages(project, agent_id, kind="agent.feedback"):
    found = project.broker(f"/messages/{agent_id}")["messages"]
    return [message for message in found if message["type"] == kind]


def feedback(project, agent_id):
    return ["\n".join(each["payload"]["errors"]) for each in messages(project, agent_id)]


def contents(folder):
    """Every file below `folder` but the session's own, to show that nothing was written."""
    return {
        path: path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and "git-paw" not in path.relative_to(folder).parts
    }
