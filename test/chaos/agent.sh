#!/bin/bash
# A stand-in for Claude Code that is cheap enough to start thousands of times, and that writes the ledger (ledger.ts).
# Its prompt has the line: chaos JOB FIRST_LINES LATER_LINES done|fail obeys|ignores ERRAND
#
# The errands are: nothing; question, which needs one reply; permission, which needs two; own, which writes JOB.txt; and
# shared, which also adds a line to a file that other jobs write. The names of messages and answers are their texts.

case $1 in
--version) echo "$CLAUDE_CHAOS_VERSION" && exit ;;
--help) echo --replay-user-messages && exit ;;
esac

note() { echo "$*" >>"$CHAOS_FOLDER/ledger"; }
say() { printf '%s\n' "$1" 2>/dev/null; }
speak() { say "{\"type\":\"assistant\",\"message\":{\"content\":[{\"type\":\"text\",\"text\":\"$1\"}]}}"; }
begin_turn() { say "{\"type\":\"system\",\"subtype\":\"init\",\"session_id\":\"$session\"}"; }
result() { say "{\"type\":\"result\",\"subtype\":\"success\",\"is_error\":$1,\"result\":\"$2\"}"; }

# Sets `count` to the lines of the job's file in this folder.
count_in() {
  local entries=()
  { mapfile entries <"$CHAOS_FOLDER/$1/$job"; } 2>/dev/null
  count=${#entries[@]}
}
add_to() { echo >>"$CHAOS_FOLDER/$1/$job"; }

# In one write, and where the runner looks for Claude's own record.
remember() { echo "{\"type\":\"user\",\"text\":\"${1//[\"\\$'\n']/ }\"}" >>"$sessions/$session.jsonl"; }

# Like a real agent, it works on when its runner has died.
trap '' PIPE

runner=${CHAOS_RUNNER%#*}
sessions=$HOME/.claude/projects/chaos
session= wire= past=
while [ $# -gt 0 ]; do
  [ "$1" = --resume ] && session=$2
  [ "$1" = --input-format ] && wire=open
  shift
done

if [ "$wire" ]; then IFS= read -r prompt; else IFS= read -r -d '' prompt; fi
# Its runner died before sending the prompt.
[ "$prompt" ] || exit 1
if [ "$session" ] && ! { IFS= read -r -d '' past <"$sessions/$session.jsonl" || [ "$past" ]; } 2>/dev/null; then
  echo "No conversation found with session ID: $session" >&2
  exit 1
fi

# A follow-up has a plan of its own, so a session's last counts.
[[ $prompt == *'Your change conflicts'* ]] && prompt="chaos mend$BIFROST_JOB_ID 2 2 done obeys mend $prompt"
plan='chaos ([a-z0-9-]+ [0-9]+ [0-9]+ [a-z]+ [a-z]+ [a-z]+)'
if [[ $prompt =~ $plan ]]; then
  prompt="$prompt plan ${BASH_REMATCH[1]}"
else
  [[ $past =~ .*plan${plan#chaos} ]] || exit 1
fi
set -- ${BASH_REMATCH[1]}
job=$1 lines=$2 ending=$4 errand=$6
[ "$5" = ignores ] && trap '' TERM

add_to starts
count_in starts
turn=$count
[ "$turn" -gt 1 ] && lines=$3
execution=$job-$turn-$$
[ -f "$CHAOS_DECOY" ] && reach=free || reach=confined
note "start $execution $job $CHAOS_RUNNER ${session:-fresh} $BIFROST_JOB_ID $reach"

if [[ $prompt =~ answer[0-9]+ ]]; then
  note "told $execution $BASH_REMATCH"
  # What has been allowed, it asks for again.
  [[ $wire && $prompt == *'has allowed this'* ]] || add_to replies
fi
: "${session:=$execution}"
[ -d "$sessions" ] || mkdir -p "$sessions"
remember "$prompt"
begin_turn

take_message() {
  remember "$1"
  [[ $1 =~ \"uuid\":\"[^\"]+\" ]] && say "{\"type\":\"user\",\"isReplay\":true,$BASH_REMATCH}"
}

take_waiting_messages() {
  while [ "$wire" ] && read -t 0 && IFS= read -r event; do take_message "$event"; done
}

finish() {
  local rest held=
  IFS= read -r -d '' rest <"$sessions/$session.jsonl"
  while [[ $rest =~ message[0-9]+ ]]; do held+=" $BASH_REMATCH" rest=${rest#*"$BASH_REMATCH"}; done
  note "end $execution $1$held"
}

ask() {
  local tool=AskUserQuestion input="{\"questions\":[{\"question\":\"What now, $job?\"}]}"
  if [ -z "$wire" ]; then
    speak "Question: What now, $job?"
    finish asks
    result false Asked
    exit
  fi
  [ "$errand" = permission ] && tool=Bash input="{\"command\":\"act $job\"}"
  say "{\"type\":\"control_request\",\"request_id\":\"r$count\",\"request\":{\"subtype\":\"can_use_tool\",\"tool_name\":\"$tool\",\"input\":$input}}"
  while IFS= read -r event || exit 1; [[ $event != *control_response* ]]; do take_message "$event"; done
  if [[ $event =~ answer[0-9]+ ]]; then
    note "told $execution $BASH_REMATCH"
  elif [[ $event == *'"behavior":"allow"'* ]]; then
    note "allowed $execution"
  else
    exit 1
  fi
  add_to replies
}

do_errand() {
  case $errand in
  question) while count_in replies && [ "$count" -lt 1 ]; do ask; done ;;
  permission) while count_in replies && [ "$count" -lt 2 ]; do ask; done ;;
  own | shared)
    [ -s "$job.txt" ] || echo "$job" >"$job.txt"
    [ "$errand" = own ] || grep -qx "$job" shared || echo "$job" >>shared
    ;;
  mend) kept=$(grep -v '^[<=>]' shared) && echo "$kept" >shared ;;
  esac
}

line=0
while [ "$line" -lt "$lines" ]; do
  [ "$line" -gt 0 ] && sleep 0.1
  take_waiting_messages
  if { read -r reset <"$CHAOS_FOLDER/limits/$runner"; } 2>/dev/null; then
    finish limit
    say "{\"type\":\"rate_limit_event\",\"rate_limit_info\":{\"status\":\"rejected\",\"resetsAt\":$reset}}"
    result true "You've hit your usage limit"
    exit 1
  fi
  # One that outlives the start of its successor finishes at once, so that its stale result races the right one.
  count_in starts
  [ "$count" -gt "$turn" ] && [ "$lines" -gt $((line + 3)) ] && lines=$((line + 3))
  line=$((line + 1))
  note "writing $execution $line"
  speak "<$execution:$line>"
  note "wrote $execution $line"
  [ "$line" = 1 ] && do_errand
done

finish "$ending"
[ "$ending" = done ] || { result true "Gave up as planned" && exit; }
result false Finished
# A message that crossed the result gets a turn of its own.
while [ "$wire" ] && IFS= read -r event; do
  begin_turn
  take_message "$event"
  finish done
  result false Finished
done
