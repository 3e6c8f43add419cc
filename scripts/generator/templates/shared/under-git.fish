# Not every fish hands `git paw` over to the completion of git-paw.
function __git_paw_under_git
    set -l words (commandline -opc)
    argparse -s -i 'C=+' 'c=+' p/paginate P/no-pager -- $words[2..] 2>/dev/null
    test "$argv[1]" = paw; or return 1
    set -g __git_paw_words
    for folder in $_flag_C
        set -a __git_paw_words -C (string replace -r '^~' -- $HOME $folder)
    end
    set -a __git_paw_words git-paw $argv[2..]
    functions -q __git_paw_complete; or complete -C 'git-paw -h' >/dev/null
    return 0
end

if not set -q __git_paw_words
    set -g __git_paw_words
    complete -c git -f -n __fish_use_subcommand -a paw -d 'Run AI coding CLIs side by side'
    complete -c git -f -n __git_paw_under_git -a '(__git_paw_complete $__git_paw_words)'
end
