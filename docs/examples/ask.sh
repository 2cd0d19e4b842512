#!/bin/sh
# Asks before it runs a command of its own. 202 means that the call is still waiting for a signature.
while :; do
  status=$(curl -sS -o /dev/null -w '%{http_code}' "$COUNTERSIGN_URL/api/v1/calls" \
    -H "Authorization: Bearer $COUNTERSIGN_KEY" \
    -d '{"tool": "local.shell", "args": {"command": "echo Hello"}, "wait": 55}')
  [ "$status" = 202 ] || break
done
[ "$status" = 200 ] && echo Hello
