# fish completion for loopd, which the file beside this one defines.
# @NOTICE@
source (status dirname)/git-paw.fish
