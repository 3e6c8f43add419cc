# The zsh completion that comes with git calls this under ksh emulation. It has put `git` back
# before the words, while CURRENT still counts from `paw`.
emulate -L zsh
setopt "${_comp_options[@]}"
local current=$CURRENT service=git
words=("${(@)words[${words[(i)paw]},-1]}")
CURRENT=$current
_git-paw
_ret=0 # Even with no match: git would otherwise go on to offer files.
