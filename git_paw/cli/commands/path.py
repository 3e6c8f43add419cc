from git_paw.cli import render
from git_paw.cli.parts import AgentName, Json, command
from git_paw.git.repo import discover
from git_paw.session.diffs import locate

app = command()


@app.command()
def path(agent: AgentName, as_json: Json = False) -> None:
    """Print the path of an agent's worktree.

    For example: cd "$(git paw path feat/a)"
    """
    found = locate(discover(), agent)
    if as_json:
        document = {"branch": found.branch, "agent_id": found.id, "worktree_path": found.path}
        render.result(as_json, document, [])
    else:
        render.exact(f"{found.path}\n", [found.path])
