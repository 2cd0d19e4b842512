#!/bin/sh
# Asks before it runs a command of its own. 202 means that the call is still waiting for a signature.
while :; do
  answer=$(curl -sS -w '%{http_code}' "$COUNTERSIGN_URL/api/v1/calls" \
    -H "Authorization: Bearer $COUNTERSIGN_KEY" \
    -d '{"tool": "local.shell", "args": {"command": "echo Hello"}, "wait": 55}')
  case $answer in
    *202) ;;
    *200) echo Hello; exit ;;
    *) printf '%s\n' "$answer" >&2; exit 1 ;;
  esac
done
