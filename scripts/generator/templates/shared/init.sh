# `paw` is `git paw`, and `paw cd AGENT` enters an agent's worktree.
function paw {
    if [[ ${1-} == cd ]]; then
        local folder
        folder=$(command git paw path "${@:2}") || return
        # Anything but a folder is an answer to read, such as the help.
        if [[ -d $folder ]]; then cd -- "$folder"; else printf '%s\n' "$folder"; fi
    else
        command git paw "$@"
    fi
}

# The prompt segment: paw_prompt [FORMAT]. It leaves the last command's status as it was.
function paw_prompt {
    local last=$?
    sh -c @PROMPT@ sh "$@" 2>/dev/null
    return $last
}
