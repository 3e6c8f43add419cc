# @NOTICE@
@INIT@

compdef _git-paw paw
