# Completion for fish. The program says what may come next; where it says nothing, files may.
function __springtide_offers
    set -l words (commandline -opc)
    set -l last (commandline -ct)
    $words[1] --complete $words[2..] "$last" 2>/dev/null | string match -r '.+'
end
complete -c springtide -n '__springtide_offers >/dev/null' -f -a '(__springtide_offers)'
