# Completes kubectl-quota in bash. Like kubectl's own script, it needs bash-completion.
# The answer's last line is :2 for no space, :4 for no files and :8 for extensions, added up.

_kubectl_quota() {
  local cur words cword line directive=4 candidates=()
  _get_comp_words_by_ref -n '=:@' cur words cword
  words=("${words[@]:1:cword-1}" "$cur")
  while IFS= read -r line; do
    case $line in
    :[0-9]) directive=${line#:} ;;
    *) candidates+=("${line%%$'\t'*}") ;;
    esac
  done < <(kubectl-quota __complete "${words[@]//[\'\"]/}" 2>/dev/null)

  [[ $cur != -*=* ]] || cur=${cur#*=}
  if ((directive & 8)); then
    printf -v line '%s|' "${candidates[@]}"
    _filedir "@(${line%|})"
  elif ((directive & 4)); then
    # Readline replaces only what follows the last colon or equals sign.
    local kept=${cur%"${cur##*[:=]}"}
    COMPREPLY=("${candidates[@]#"$kept"}")
    ((directive & 2)) && compopt -o nospace
  else
    _filedir
  fi
  return 0
}

complete -F _kubectl_quota kubectl-quota
