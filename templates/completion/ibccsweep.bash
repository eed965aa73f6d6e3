# Completion for bash. ibccsweep offers its own words; where it has none, bash offers files.
# shellcheck shell=bash
_ibccsweep() {
  mapfile -t COMPREPLY < <(ibccsweep internal complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null | cut -f1)
}
complete -o default -F _ibccsweep ibccsweep
