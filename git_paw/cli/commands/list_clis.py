from git_paw.agents import profiles
from git_paw.cli import context, render
from git_paw.cli.parts import Json, command

app = command()


@app.command()
def list_clis(as_json: Json = False) -> None:
    """List the agent CLIs that are installed or registered."""
    config = context.config_of(context.optional_repo())
    clis = [
        {
            "name": cli.name,
            "display_name": cli.display_name,
            "source": "custom" if cli.name in config.clis else "detected",
            "path": profiles.locate(cli),
        }
        for cli in profiles.available(config)
    ]
    rows = [[value or "not found" for value in cli.values()] for cli in clis]
    none = ["No known agent CLI is on PATH. Register one: git paw add-cli NAME COMMAND"]
    lines = render.table(["NAME", "SHOWN AS", "SOURCE", "PATH"], rows)
    render.result(as_json, {"clis": clis}, lines if clis else none)
