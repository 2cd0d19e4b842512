# The shell's own commands, and programs that run other programs.

- {names: "echo|true|false|:|sleep", style: none, operands: text, plumbing: true, tests: {read: [echo -n a $HOME, sleep 1, "true"], own: [echo $API_TOKEN]}}
- {names: printf, style: none, operands: text, plumbing: true, check: printf, tests: {read: ["printf '%s\\n' a"], own: [printf -v PATH /tmp]}}
- {names: "test|[", style: none, operands: text, check: test, tests: {read: ['[ -f "$a" ]', test -d src], own: ["test -v 'a[$(id)]'"]}}
- {names: cd|pushd|popd, flags: -LP, inert: true, operands: listed, tests: {read: [cd src, pushd .., popd]}}
- {names: pwd, flags: -LP, operands: text, prints: folder, tests: {read: [pwd -P], write: ['touch "$(pwd)/a"']}}
- {names: exit|break|continue|wait|jobs, style: none, operands: text, plumbing: true, tests: {read: [exit 1, wait], write: [cd /tmp || exit; touch ../tmp/a]}}
- {names: read, flags: -r -d= -n= -t=, operands: text, tests: {read: [read -r line], own: [read PATH, read -a list]}}
- {names: set, style: none, operands: text, plumbing: true, check: set, tests: {read: [set -euo pipefail], own: [set, set -a, set -- a]}}
- {names: which|type|whereis, flags: -apPt, inert: true, operands: text, elsewhere: true, tests: {read: [which -a go, type ls]}}
- {names: printenv, operands: text, check: printenv, elsewhere: true, tests: {read: [printenv PATH], own: [printenv, printenv GITHUB_TOKEN]}}
- {names: eval|trap|alias|coproc, class: own, why: could run any command, style: none, check: eval, tests: {own: [eval ls, "trap 'ls' EXIT"]}}
- {names: source|., class: own, why: runs a script, stops: true, tests: {own: [source .venv/bin/activate]}}
- {names: kill|pkill|killall, class: destructive, why: ends processes, operands: text, lenient: true, tests: {destructive: [kill -9 12, pkill node]}}
- {names: shutdown|reboot|poweroff|halt, class: destructive, why: stops the machine, lenient: true, tests: {destructive: [reboot]}}

- {names: command|builtin, flags: -p -v|-V, wraps: builtin, elsewhere: true, tests: {read: [command -v rm, command ls], destructive: [command rm a]}}
- {names: exec|nice, flags: -n|--adjustment= -#, wraps: command, tests: {read: [nice -n 5 ls], destructive: [exec rm a]}}
- {names: time, flags: -p -v|--verbose -l -f|--format=, wraps: command, tests: {read: [/usr/bin/time -v ls], own: [/usr/bin/time -o /etc/a ls]}}
- {names: stdbuf, flags: -i|--input= -o|--output= -e|--error=, wraps: command, tests: {read: [stdbuf -oL cat a]}}
- names: timeout|gtimeout
  flags: -k|--kill-after= -s|--signal= --foreground --preserve-status -v|--verbose
  wraps: command
  skip: 1
  tests: {read: [timeout -s KILL 5 ls], destructive: [timeout 5 rm a], own: [timeout $T ls]}
- names: env
  flags: -i|--ignore-environment -u|--unset= -C|--chdir=DIR
  wraps: env
  tests: {read: [env LC_ALL=C sort a], own: [env, env PATH=. ls, "env -S 'ls -l'", env -C /etc touch a], destructive: [env A=1 rm a]}
- names: xargs
  flags: -0|--null -r|--no-run-if-empty -tx -n|--max-args= -L|--max-lines= -P|--max-procs= -s|--max-chars= -I= -d|--delimiter=
  wraps: xargs
  tests:
    read: [xargs wc -l, find . -name '*.go' | xargs grep TODO, xargs]
    own: [xargs sed -n 1p, "xargs -I{} sh -c 'cat {}'", xargs touch]
    destructive: [xargs -0 rm, "xargs -I % rm %"]
- names: sh|bash|zsh|dash
  flags: -celuxs -o= --noprofile --norc --login
  wraps: shell
  tests:
    read: [bash -lc 'ls | wc -l', sh -e -o pipefail -c ls]
    own: [bash a.sh, cat a | sh, 'sh -c "$X"', bash --rcfile a -c ls, bash -i -c ls, BASH_ENV=a bash -c ls]
    destructive: [bash -c 'ls; rm a', "sh -c 'rm \"$1\"' _ a"]
- {names: fish|ksh|csh|tcsh|pwsh|powershell|cmd|parallel|su|script|expect, class: own, why: could run any command, check: eval, tests: {own: [fish -c ls]}}
- {names: watch, class: own, flags: -n|--interval= -dtx, wraps: script, exact: true, tests: {own: [watch ls], destructive: [watch -n 1 'rm a']}}
- names: sudo|doas
  class: own
  why: runs a command as someone else
  flags: -EHnSbk -u|--user= -g|--group=
  wraps: env
  exact: true
  tests: {own: [sudo ls], destructive: [sudo -u root rm a, sudo --other A=1 rm a]}
- {names: nohup|setsid|ionice|caffeinate|strace|ltrace|busybox|unbuffer, class: own, wraps: command, tests: {own: [nohup ls], destructive: [busybox rm a]}}
- {names: flock|chroot|taskset|chrt, class: own, wraps: command, skip: 1, exact: true, tests: {destructive: [flock lock rm a]}}

- names: python
  class: own
  flags: -BEIOqSsu -W= -X= -m= --version|-V
  inline: -c=
  stops: true
  check: python
  script: 1
  tests: {read: [python3 --version, python3.12 -V], own: [python a.py, python -c 1, python -m pytest, python3 -v]}
- names: node|ruby|php|perl|lua|rscript|osascript|tsx|ts-node
  class: own
  inline: -e|--eval= -p|--print= -E= -r=
  stops: true
  check: interpreter
  version: -v
  script: 1
  tests: {read: [node --version, ruby -v], own: [node a.js, perl -pi -e s/a/b/ a, ruby]}
- {names: sqlite3|psql|mysql|mongosh|redis-cli|duckdb, class: own, why: runs statements on a database, exact: true, tests: {own: ["sqlite3 a.db 'select 1'"]}}
- {names: dropdb, class: destructive, lenient: true, tests: {destructive: [dropdb shop]}}
