# Completion for bash. The program says what may come next; where it says nothing, files may.
_springtide() {
    # Bash splits --backend=cpu into three words.
    local word words=()
    for word in "${COMP_WORDS[@]:1:COMP_CWORD}"; do
        [[ $word == = ]] || words+=("$word")
    done
    [[ ${COMP_WORDS[COMP_CWORD]} != = ]] || words+=("")
    mapfile -t COMPREPLY < <("${1/#\~\//$HOME/}" --complete "${words[@]}" 2>/dev/null | cut -f 1)
}
complete -o default -F _springtide springtide
