#compdef springtide
# Completion for zsh. The program says what may come next; where it says nothing, files may.
local -a offers
offers=(${(f)"$(${~words[1]} --complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
if (( $#offers )); then
    offers=("${(@)offers/$'\t'/:}")
    _describe springtide offers
else
    compset -P '--*='
    _files
fi
