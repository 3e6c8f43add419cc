from git_paw.cli import render
from git_paw.cli.parts import Json, ShellName, command
from git_paw.cli.render import Line
from git_paw.shell import advice, placing, shipped
from git_paw.text import count

app = command()


@app.callback()
def shell() -> None:
    """Set up completions, man pages and the paw function."""


@app.command()
def install(as_json: Json = False) -> None:
    """Put completions and man pages where they are found.

    It edits no rc file, and prints any line that one still needs. Run it again after an upgrade.
    """
    placed, needed = placing.install(), advice.needed()
    lines: list[Line] = [f"Installed {count(len(placed.files), 'file')} in {placing.data_home()}"]
    lines += [f"Kept {path}, which git-paw did not write" for path in placed.kept]
    for file, line in needed:
        lines += [f"Add this line at the end of {file}:", f"  {line}"]
    if placed.kept:
        lines.append("A kept file is used in place of ours. Remove it, then run this again.")
    else:
        lines.append("Then open a new shell." if needed else "They work in every new shell.")
    document = placed._asdict() | {"needed": [each._asdict() for each in needed]}
    render.result(as_json, document, lines)


@app.command()
def uninstall(as_json: Json = False) -> None:
    """Remove the files that `shell install` wrote."""
    removed = placing.uninstall()
    words = f"Removed {count(len(removed), 'file')}" if removed else "Nothing was installed"
    lines, left_over = [words], advice.left_over()
    for file, line in left_over:
        lines += [f"Remove this line from {file}:", f"  {line}"]
    document = {"files": removed, "left_over": [each._asdict() for each in left_over]}
    render.result(as_json, document, lines)


@app.command()
def init(shell: ShellName) -> None:
    """Print the shell code for an rc file to load.

    It holds the completions, a `paw` function with `paw cd AGENT`, and the prompt segment
    `paw_prompt`. In bash or zsh: `eval "$(git paw shell init bash)"`. In fish:
    `git paw shell init fish | source`.
    """
    print(shipped.init(shell), end="")
