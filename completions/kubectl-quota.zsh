#compdef kubectl-quota
# Completes kubectl-quota in zsh, from $fpath or when sourced after compinit.
# The answer's last line is :2 for no space, :4 for no files and :8 for extensions, added up.

_kubectl-quota() {
  local -a lines suffix
  lines=("${(@f)$(kubectl-quota __complete "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")
  [[ $lines[-1] == :<-> ]] || return 1
  local directive=${lines[-1]#:}
  lines[-1]=()

  compset -P 1 '-*='
  if ((directive & 8)); then
    _files -g "*.(${(j:|:)lines})"
  elif ((directive & 4)); then
    ((directive & 2)) && suffix=(-S '')
    lines=("${(@)${(@)lines//:/\\:}/$'\t'/:}")
    _describe kubectl-quota lines "${suffix[@]}"
  else
    _files
  fi
}

if [[ $funcstack[1] == _kubectl-quota ]]; then
  _kubectl-quota "$@"
else
  compdef _kubectl-quota kubectl-quota
fi
