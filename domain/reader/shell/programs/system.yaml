# Looking at a machine, and checkers that read files without running them.

- {names: systemctl, class: own, flags: --user --no-pager, global: true, exact: true, tests: {own: [systemctl restart a, systemctl show a]}}
- {names: systemctl status|is-active|is-enabled|is-failed|list-units|list-timers|list-unit-files, flags: -alq -n|--lines= -t|--type= --all --failed --full --state=, operands: text, elsewhere: true,
  tests: {read: [systemctl --user status a --no-pager], own: [systemctl status -H host a]}}
- names: journalctl
  flags: -efkrx -b|--boot=? -u|--unit= -n|--lines= -p|--priority= -o|--output= -g|--grep= -t= -S|--since= -U|--until= --follow --no-pager --user
  operands: text
  elsewhere: true
  tests: {read: [journalctl -u a -n 50 --no-pager], own: [journalctl --vacuum-time=1d, journalctl --rotate]}
- {names: ip, style: words, flags: -4 -6 -br -c -j -o, operands: text, check: ip, elsewhere: true, exact: true, tests: {read: [ip -br addr, ip route show], own: [ip addr flush dev a, ip link set a down, ip -b a]}}
- {names: dpkg, flags: -l|--list -L|--listfiles -s|--status -S|--search, needs: -l -L -s -S, operands: text, elsewhere: true, exact: true, tests: {read: [dpkg -l], own: [dpkg -i a.deb]}}
- {names: top, flags: -b -n= -l= -o=, operands: text, elsewhere: true, tests: {read: [top -bn1]}}
- {names: jps, flags: -lq, operands: text, elsewhere: true, tests: {read: [jps -l], own: ["jps -J-javaagent:a"]}}
- {names: "pyenv|rbenv|nodenv version|versions|which, rustup toolchain|target|component list, conda env list", flags: --bare --installed, operands: text, elsewhere: true,
  tests: {read: [pyenv versions, rustup toolchain list], own: [pyenv install 3.13]}}
- {names: "gem which|contents|info, poetry env info|list, yarn workspaces list", flags: --json --path, operands: text, elsewhere: true, tests: {read: [gem which rails, yarn workspaces list]}}
- {names: "terraform|tofu version, openssl version", style: words, flags: -json -a, operands: text, elsewhere: true, tests: {read: [terraform version], own: [openssl rsa -in a]}}
- {names: aws sts get-caller-identity, operands: text, elsewhere: true, tests: {read: [aws sts get-caller-identity], own: [aws sts get-caller-identity --endpoint-url a]}}
- {names: aws s3 ls, flags: --recursive --human-readable --summarize, operands: text, fetches: "https://s3.amazonaws.com", tests: {read: ["aws s3 ls s3://a/"]}}

- {names: shellcheck, flags: -f|--format= -s|--shell= -S|--severity= -e|--exclude=, operands: read, tests: {read: [shellcheck -S warning a.sh]}}
- {names: zgrep, flags: -cEFhHilnovw -A= -B= -C= -e=, operands: pattern, tests: {read: [zgrep -i error a.log.gz]}}
- {names: javap, style: words, flags: -c -p -private -s -v -cp|-classpath=, operands: text, elsewhere: true, tests: {read: [javap -p a.B], own: ["javap -J-javaagent:a b"]}}
- {names: jar, class: own, exact: true, tests: {own: [jar xf a.jar]}}
- {names: jar tf|tvf, operands: listed, tests: {read: [jar tf a.jar], own: ["jar tf a.jar -J-javaagent:b"]}}

# These run the command that follows some words of their own.
- {names: "mise exec|x, aws-vault|direnv|asdf exec, doppler|op|dotenvx run", class: own, wraps: guessed, exact: true, tests: {own: [mise exec -- ls], destructive: [aws-vault exec p -- terraform destroy, direnv exec . rm a]}}
- {names: git submodule foreach, class: own, flags: -q --recursive, wraps: script, exact: true, tests: {own: [git submodule foreach ls], destructive: [git submodule foreach git push --force]}}
