#!/bin/sh
@MARK@ `git paw hook uninstall` undoes that.
paw=@PROGRAM@
hooks=$(CDPATH= cd -- "$(dirname -- "$0")" && pwd) || exit
earlier=$hooks/@EARLIER@

# Both hooks need git's input. The dot keeps its last newline.
refs=$(cat && echo .)
refs=${refs%.}

[ -x "$paw" ] || paw=git-paw
status=127
if command -v "$paw" >/dev/null; then
    printf %s "$refs" | "$paw" hook run -- "$@"
    status=$?
fi
if [ "$status" = 126 ] || [ "$status" = 127 ]; then
    undo="rm '$0'"
    [ -e "$earlier" ] && undo="mv '$earlier' '$0'"
    printf '%s\n' "pre-push: git-paw is gone. Install it again, or drop its hook: $undo" >&2
fi
[ "$status" = 0 ] || exit "$status"

if [ -x "$earlier" ]; then
    # A hook manager that took its place back, and runs this file, has run already.
    cmp -s "$earlier" "$hooks/pre-push" && exit 0
    # Hooks go by their own name and find files beside and above themselves, so the earlier one
    # runs as pre-push in a twin of this folder.
    twin=$(mktemp -d "$hooks.XXXXXX") || exit
    # Whatever it writes beside itself goes to the real folder.
    trap 'find "$twin"/. ! -name . -prune ! -type l -exec mv {} "$hooks" \; ; rm -rf "$twin"' EXIT
    trap 'exit 130' HUP INT TERM
    for file in "$hooks"/.[!.]*; do
        [ -e "$file" ] && ln -s "$file" "$twin"
    done
    ln -s "$hooks"/* "$twin" && ln -sf "$earlier" "$twin/pre-push" || exit
    printf %s "$refs" | "$twin/pre-push" "$@"
elif [ -d "$hooks/../lfs/objects" ] && command -v git-lfs >/dev/null; then
    # git-lfs came later, and silently left out its hook because this one was in the way.
    printf %s "$refs" | git lfs pre-push "$@"
fi
