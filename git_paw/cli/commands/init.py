from git_paw.cli import render
from git_paw.cli.parts import Json, command
from git_paw.config import repo_path
from git_paw.configuring.config_files import write_template
from git_paw.git.repo import discover

app = command()


@app.command()
def init(as_json: Json = False) -> None:
    """Write a commented .git-paw/config.toml.

    git-paw works without one. An existing file is never overwritten.
    """
    path = repo_path(discover().root)
    created = write_template(path)
    words = f"Wrote {render.near(path)}" if created else f"{render.near(path)} exists, and is kept"
    render.result(as_json, {"path": path, "created": created}, [words])
