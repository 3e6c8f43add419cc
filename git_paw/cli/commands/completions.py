from git_paw.cli.parts import ShellName, command
from git_paw.shell import shipped

app = command()


@app.command()
def completions(shell: ShellName) -> None:
    """Print the completions for bash, zsh or fish.

    They cover git paw, git-paw and loopd. `git paw shell install` puts them in place for you.
    """
    print(shipped.completions(shell), end="")
