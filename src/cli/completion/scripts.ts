// Each shell only asks `bifrost` what fits, so a saved script stays right through upgrades. No answer means a file.

const bash = `_bifrost() {
  local line=\${COMP_LINE:0:COMP_POINT} words word
  read -ra words <<< "$line"
  [[ $line == *' ' ]] && words+=('')
  # Bash takes a colon or an equals sign for the start of a new word.
  local typed=\${words[\${#words[@]}-1]}
  local kept=\${typed%"\${typed##*[:=]}"}
  COMPREPLY=()
  while IFS=$'\\t' read -r word _; do
    COMPREPLY+=("\${word#"$kept"}")
  done < <(bifrost completion suggest -- "\${words[@]:1}" 2>/dev/null)
}
complete -o default -F _bifrost bifrost`;

const zsh = `#compdef bifrost
_bifrost() {
  local -a found
  found=(\${(f)"$(bifrost completion suggest -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  found=(\${\${found//:/\\\\:}/$'\\t'/:})
  if (( $#found )); then _describe bifrost found; else _files; fi
}
if [[ $funcstack[1] == _bifrost ]]; then _bifrost; else compdef _bifrost bifrost; fi`;

const fish = `function __bifrost_suggest
    set -l typed (commandline -ct)
    set -l found (bifrost completion suggest -- (commandline -opc)[2..] "$typed" 2>/dev/null)
    if set -q found[1]
        printf '%s\\n' $found
    else
        __fish_complete_path "$typed"
    end
end
complete -c bifrost -f -a '(__bifrost_suggest)'`;

export const SCRIPTS = { bash, zsh, fish };
