# fish completion for git paw, git-paw and loopd.
# @NOTICE@

set -g __git_paw_engine @ENGINE@

# The arguments are the program's word and those after it, led by any `-C FOLDER`.
function __git_paw_complete
    set -l token (commandline -ct)
    set -l typed (string unescape -- "$token")
    set -l answer (sh -c $__git_paw_engine fish $argv "$typed" 2>/dev/null)
    set -l value (string sub -s (math 1 + (string length -- "$answer[2]")) -- "$typed")
    set -l found $answer[3..]
    switch "$answer[1]"
        case file
            set found (__fish_complete_path "$value")
        case branches
            # fish adds no space after a comma, and git-paw ignores one at the end.
            set found $found,
        case program
            set found (__fish_complete_command)
    end
    string join \n -- "$answer[2]"$found
end

function __git_paw_program
    __git_paw_complete $argv (commandline -opc)[2..]
end

for __git_paw_name in git-paw loopd
    complete -c $__git_paw_name -e
    complete -c $__git_paw_name -f -a "(__git_paw_program $__git_paw_name)"
end
set -e __git_paw_name

@UNDER_GIT@
