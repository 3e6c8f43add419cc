# @NOTICE@
@INIT@

complete -o bashdefault -o default -o nospace -F __git_paw_program paw
