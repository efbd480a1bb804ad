#!/bin/sh
# A stand-in for Claude Code that is cheap enough to start thousands of times, and that writes the ledger (ledger.ts).
# Its prompt has the line: chaos JOB FIRST_LINES LATER_LINES done|fail obeys|ignores

note() { echo "$*" >>"$CHAOS_FOLDER/ledger"; }
say() { printf '%s\n' "$1" 2>/dev/null; }
result() { say "{\"type\":\"result\",\"subtype\":\"success\",\"is_error\":$1,\"result\":\"$2\"}"; }
count_starts() {
  starts=0
  while read -r _; do starts=$((starts + 1)); done <"$CHAOS_FOLDER/starts/$job"
}

# Like a real agent, it works on when its runner has died.
trap '' PIPE

runner=${CHAOS_RUNNER%#*}
sessions=$CHAOS_FOLDER/sessions/$runner
session=
while [ $# -gt 0 ]; do
  [ "$1" = --resume ] && session=$2
  shift
done

if [ -z "$session" ]; then
  origin=fresh
  while read -r word plan || [ -n "$word" ]; do [ "$word" = chaos ] && break; done
  # Its runner died before sending the prompt.
  [ "$word" = chaos ] || exit 1
elif [ -f "$sessions/$session" ]; then
  origin=resumed
  read -r plan <"$sessions/$session"
else
  echo "No conversation found with session ID: $session" >&2
  exit 1
fi
set -- $plan
job=$1 lines=$2 ending=$4
[ "$5" = ignores ] && trap '' TERM

echo >>"$CHAOS_FOLDER/starts/$job"
count_starts
turn=$starts
[ "$turn" -gt 1 ] && lines=$3
execution=$job-$turn-$$
note "start $execution $job $CHAOS_RUNNER $origin"

if [ -z "$session" ]; then
  session=$execution
  echo "$plan" >"$sessions/$session"
fi
say "{\"type\":\"system\",\"subtype\":\"init\",\"session_id\":\"$session\"}"

line=0
while [ "$line" -lt "$lines" ]; do
  [ "$line" -gt 0 ] && sleep 0.1
  if { read -r reset <"$CHAOS_FOLDER/limits/$runner"; } 2>/dev/null; then
    note "end $execution limit"
    say "{\"type\":\"rate_limit_event\",\"rate_limit_info\":{\"status\":\"rejected\",\"resetsAt\":$reset}}"
    result true "You've hit your usage limit"
    exit 1
  fi
  # One that outlives the start of its successor finishes at once, so that its stale result races the right one.
  count_starts
  [ "$starts" -gt "$turn" ] && [ "$lines" -gt $((line + 3)) ] && lines=$((line + 3))
  line=$((line + 1))
  note "writing $execution $line"
  say "{\"type\":\"assistant\",\"message\":{\"content\":[{\"type\":\"text\",\"text\":\"<$execution:$line>\"}]}}"
  note "wrote $execution $line"
done

note "end $execution $ending"
if [ "$ending" = done ]; then result false Finished; else result true "Gave up as planned"; fi
