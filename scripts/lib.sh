# Set-up shared by the scripts. Source it from the project's root.

# need PROGRAM[:PACKAGE]...: install what is missing, or say how to.
need() {
    missing=""
    for item in "$@"; do
        command -v "${item%%:*}" >/dev/null 2>&1 || missing="$missing ${item#*:}"
    done
    [ -z "$missing" ] || install_packages $missing
}

install_packages() {
    if command -v apt-get >/dev/null 2>&1; then
        install="apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $*"
    elif command -v dnf >/dev/null 2>&1; then
        install="dnf install -y -q $*"
    elif command -v pacman >/dev/null 2>&1; then
        install="pacman -S --needed --noconfirm $*"
    elif command -v brew >/dev/null 2>&1; then
        brew install "$@"
        return
    else
        echo "Install these with your package manager, then run this again: $*" >&2
        return 1
    fi
    echo "Installing $*" >&2
    if [ "$(id -u)" = 0 ]; then
        sh -c "$install" >/dev/null
    elif sudo -n true 2>/dev/null || { [ -t 0 ] && command -v sudo >/dev/null 2>&1; }; then
        sudo sh -c "$install" >/dev/null
    else
        echo "Run this as root, then try again: $install" >&2
        return 1
    fi
}

is_new_enough() {
    "$1" -c 'import sys; sys.exit(sys.version_info < (3, 15))' 2>/dev/null
}

# make_venv FOLDER: a virtualenv there. One of an older Python is made anew.
make_venv() {
    clear=--clear
    if is_new_enough "$1/bin/python"; then
        [ ! -x "$1/bin/pip" ] || return 0
        clear=
    fi
    for python in python3 python3.15; do
        is_new_enough "$python" || continue
        # Debian ships the venv module's pip apart from Python.
        "$python" -c 'import ensurepip' 2>/dev/null || install_packages python3-venv
        "$python" -m venv $clear "$1"
        return
    done
    echo "git-paw needs Python 3.15 or newer on PATH. With uv: uv python install 3.15" >&2
    return 1
}

# venv SPEC: put the project, as `pip install -e SPEC`, into .venv, and .venv first on PATH.
venv() {
    make_venv .venv
    stamp=".venv/installed-$(echo "$1" | cat - pyproject.toml | cksum | cut -d' ' -f1)"
    if [ ! -e "$stamp" ]; then
        echo "Installing git-paw into .venv" >&2
        .venv/bin/python -m pip install --quiet --disable-pip-version-check -e "$1"
        touch "$stamp"
    fi
    PATH="$PWD/.venv/bin:$PATH"
}
