# Completion for eigmux and eigmuxd. Commands, options and choices are read from --help.
# shellcheck shell=bash disable=SC2034

# Prints each usage of a program on one line, from the program's name on.
_eigmux_usages() {
    "$1" --help 2>/dev/null | sed -E '/^[^ ]/{/^Usage:/!Q}; /^$/Q; s/^(Usage:)? *//' |
        tr '\n' ' ' | sed -E 's/ (eigmuxd? )/\n\1/g'
}

# Prints the index of the word that names the program of `eigmux run`, if it has been reached.
_eigmux_program_index() {
    local k
    for ((k = 2; k <= COMP_CWORD; k++)); do
        case ${COMP_WORDS[k - 1]} in
        --) echo "$k" && return ;;
        --backend | --socket | =) ;;
        *) [[ ${COMP_WORDS[k]} != [-=]* ]] && echo "$k" && return ;;
        esac
    done
}

_eigmux() {
    local cur prev words cword split usage offers program
    _init_completion -s || return
    __expand_tilde_by_ref "words[0]"
    usage=$(_eigmux_usages "${words[0]}")

    if [[ ${words[0]} != *eigmuxd ]]; then
        if ((cword == 1)); then
            offers="$(cut -d' ' -f2 <<<"$usage") --help --version"
            mapfile -t COMPREPLY < <(compgen -W "$offers" -- "$cur")
            return
        fi
        if [[ ${words[1]} == run ]] && program=$(_eigmux_program_index) && [[ $program ]]; then
            _command_offset "$program"
            return
        fi
        usage="$(grep -F -- "eigmux ${words[1]} " <<<"$usage") [--socket PATH]"
    fi

    if [[ $prev == --?* && $usage =~ "$prev "([A-Za-z0-9][^] ]*) ]]; then
        case ${BASH_REMATCH[1]} in
        FILE | PATH) _filedir ;;
        *\|*) mapfile -t COMPREPLY < <(compgen -W "${BASH_REMATCH[1]//|/ }" -- "$cur") ;;
        esac
    elif [[ $cur == -* ]]; then
        offers="$(grep -oE -- '--[a-z][a-z-]*' <<<"$usage") --help"
        mapfile -t COMPREPLY < <(compgen -W "$offers" -- "$cur")
    elif [[ ${words[1]} == solve ]]; then
        _filedir
    fi
}

complete -F _eigmux eigmux eigmuxd
