summary=$(git rev-parse --git-common-dir)/git-paw/summary
[ -f "$summary" ] || exit 0
read -r agents waiting daemon <"$summary"
# Only digits reach the prompt, and only while the daemon that wrote them is alive.
case $agents$waiting$daemon in *[!0-9]*) exit 0 ;; esac
[ "$daemon" -gt 0 ] && kill -0 "$daemon" || exit 0
text="paw:$agents"
[ "$waiting" = 0 ] || text="$text ($waiting waiting)"
printf "${1:-%s }" "$text"
