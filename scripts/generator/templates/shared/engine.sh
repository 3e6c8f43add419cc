# What may follow? Run by sh as: SHELL [-C FOLDER]... PROGRAM [WORD]... TYPED
# It prints the kind of value, the part of TYPED that stays, then "VALUE<tab>HELP" lines.
set -f
nl="
"
IFS=$nl
while [ "$1" = -C ]; do cd -- "${2:-.}" || exit; shift 2; done

# commands: "NAME HELP" lines. flags: "FLAG KIND HELP" lines, where the kind - takes no value.
# arguments: their kinds in order. rest: the kind of any further one.
describe() {
    commands= flags= arguments= rest=
    case $1 in
@TABLE@
    esac
}

offer() {
    case $taken in *"$nl$1$nl"*) return ;; esac
    case $1 in "$prefix"*) printf "%s${2:+\t%s}\n" "$@" ;; esac
}

kind_of_flag() {
    case $flags in
        *"$nl$1 "*) kind=${flags#*"$nl$1 "} && kind=${kind%% *} ;;
        *) kind=- ;;
    esac
}

find_state() {
    common=$(git rev-parse --git-common-dir) && state=$common/git-paw
}

agents() {
    find_state && [ -r "$state/roster" ] || return
    while IFS=" " read -r id branch; do
        case $branch in "$prefix"*) offer "$branch" ;; *) offer "$id" ;; esac
    done <"$state/roster"
}

# Like ids, these show once they are begun.
others() {
    [ -n "$prefix" ] && for name; do offer "$name"; done
}

trash() {
    find_state || return
    set +f
    for entry in "$state"/trash/*/entry.json; do
        while IFS=" " read -r line; do
            case $line in
                # A name that JSON had to escape goes by the id of its entry.
                \"branch\":*\\*) entry=${entry%/*} && offer "${entry##*/}" && break ;;
                \"branch\":*) line=${line#*: \"} && offer "${line%\"*}" && break ;;
            esac
        done <"$entry"
    done
}

# A branch that only a remote has counts too: git-paw makes its local namesake.
branches() {
    git for-each-ref --format="%(refname)" "refs/heads/$prefix*" "refs/heads/$prefix*/**" \
        "refs/remotes/*/$prefix*" "refs/remotes/*/$prefix*/**" |
        taken=$taken LC_ALL=C awk '{ name = substr($0, 12) }
            /^refs\/remotes\// { name = substr($0, 14); name = substr(name, index(name, "/") + 1) }
            name != "HEAD" && !index(ENVIRON["taken"], "\n" name "\n") && !seen[name]++ {
                print name
            }'
}

refs() {
    offer HEAD
    set --
    for space in heads remotes tags; do
        set -- "$@" "refs/$space/$prefix*" "refs/$space/$prefix*/**"
    done
    git for-each-ref --format="%(refname:lstrip=2)" "$@"
}

# names_in TABLE [FILE]: the keys of a table, in FILE and in the config of the user.
names_in() {
    table=$1
    for file in "${2-}" "${XDG_CONFIG_HOME:-$HOME/.config}/git-paw/config.toml" \
        "$HOME/Library/Application Support/git-paw/config.toml"; do
        [ -f "$file" ] || continue
        for name in $(LC_ALL=C awk -v table="$table" '
            { sub(/^(\357\273\277)?[ \t]*/, ""); key = "" }
            /^\[/ { key = substr($0, 2); sub(/[ \t]*\].*/, "", key); heading = key "." }
            /^[^[#].*=/ { key = heading $0 }
            sub("^[ \t]*" table "[ \t]*[.][ \t]*", "", key) {
                if (match(key, /^("[^"]+"|\047[^\047]+\047)/)) print substr(key, 2, RLENGTH - 2)
                else if (match(key, /^[A-Za-z0-9_-]+/)) print substr(key, 1, RLENGTH)
            }' "$file"); do
            case $name in *[[:cntrl:]]*) continue ;; esac
            offer "$name"
            taken=$taken$name$nl
        done
    done
}

configured() {
    root=
    if find_state; then
        case $common in
            .git | */.git) root=$common/.. ;;
            *) root=$(cat "$state/root" || git rev-parse --show-toplevel) ;;
        esac
    fi
    names_in "$1" "${root:+$root/.git-paw/config.toml}"
}

candidates() {
    case $kind in
        commands) for row in $commands; do offer "${row%% *}" "${row#* }"; done ;;
        flags) for row in $flags; do offer "${row%% *}" "${row#* * }"; done ;;
        one-of:*) IFS=, && for choice in ${kind#*:}; do offer "$choice"; done ;;
        agent) agents ;;
        pane) agents; [ -d "$state/agents/supervisor" ] && others supervisor ;;
        reader) agents; others supervisor user ;;
        trash) trash ;;
        branch | branches) branches ;;
        ref) refs ;;
        preset) configured presets ;;
        registered) names_in clis ;;
        cli)
            configured clis
            for name in @CLIS@; do
                command -v "$name" >/dev/null && offer "$name"
            done
            ;;
    esac
}

# Walk the finished words, to learn which command and which of its parameters comes next.
program=$1 kind=- taken=$nl only_arguments=
case $program in loopd) path=loopd ;; *) path=git-paw ;; esac
describe "$path"
shift
while [ $# -gt 1 ]; do
    if [ "$kind" != - ]; then
        kind=-
    elif [ "$1" = -- ]; then
        only_arguments=1
    elif [ -z "$only_arguments" ] && [ "${1#-?}" != "$1" ]; then
        [ "$path" = git-paw ] && path="git-paw start" && describe "$path"
        kind_of_flag "$1"
    elif [ -n "$commands" ]; then
        path="$path $1" && describe "$path"
    elif [ -z "$arguments" ] && [ "$rest" = program ]; then
        rest=file only_arguments=1
    else
        arguments=${arguments#* } taken=$taken$1$nl
    fi
    shift
done

kept= prefix=$1
if [ "$kind" != - ]; then
    taken=$nl
else
    case $only_arguments$1 in
        --*=*) kind_of_flag "${1%%=*}"; kept=${1%%=*}= prefix=${1#*=} taken=$nl ;;
        -*) kind=flags ;;
        *) kind=${arguments%% *} && kind=${commands:+commands}${kind:-$rest} ;;
    esac
fi
[ -z "$kind$1$only_arguments$arguments" ] && kind=flags
case $kind:$prefix in cli:*/*) kind=file ;; esac
while [ "$kind" = branches ] && [ "${prefix#*,}" != "$prefix" ]; do
    kept=$kept${prefix%%,*}, taken=$taken${prefix%%,*}$nl prefix=${prefix#*,}
done

printf "%s\n" "$kind" "$kept"
if [ "$0" = bash ] || [ -z "$prefix" ]; then
    candidates
else
    # zsh and fish can match within a word: when nothing begins so, they get everything.
    found=$(candidates)
    if [ -n "$found" ]; then printf "%s\n" "$found"; else prefix= && candidates; fi
fi
