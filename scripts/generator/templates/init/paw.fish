# @NOTICE@
function paw -d 'git paw, and `paw cd AGENT` enters the worktree of an agent'
    if test "$argv[1]" = cd
        set -l folder (command git paw path $argv[2..]); or return
        # Anything but a folder is an answer to read, such as the help.
        if test -d "$folder"
            cd $folder
        else
            string join \n -- $folder
        end
    else
        command git paw $argv
    end
end

function paw_prompt -d 'The prompt segment: paw_prompt [FORMAT]'
    set -l last $status
    sh -c @PROMPT@ sh $argv 2>/dev/null
    return $last
end

complete -c paw -e
complete -c paw -f -a '(__git_paw_program paw)'
