# Completion for bash. ibccsweep offers its own words; where it has none, bash offers files.
# shellcheck shell=bash
_ibccsweep() {
  local typed=() word
  # bash splits --format=js into three words.
  for word in "${COMP_WORDS[@]:1:COMP_CWORD}"; do [[ $word == = ]] || typed+=("$word"); done
  [[ ${COMP_WORDS[COMP_CWORD]} != = ]] || typed+=('')
  mapfile -t COMPREPLY < <(ibccsweep internal complete "${typed[@]}" 2>/dev/null | cut -f1)
}
complete -o default -F _ibccsweep ibccsweep
