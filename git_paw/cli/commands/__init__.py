"""One module a command, each with a typer `app`. Only the one that runs is imported."""
