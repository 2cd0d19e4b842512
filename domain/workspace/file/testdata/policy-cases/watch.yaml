# A watch lets a call run that would ask. A spot check is no part of a verdict.
people:
  - {email: o@example.com, role: owner}
modules:
  - name: shop
    tools:
      - {name: look, class: read}
      - {name: edit, class: write}
      - {name: mail, class: external}
      - {name: publish, class: external}
      - {name: close, class: external}
      - {name: wipe, class: destructive}
      - {name: refund, class: spend}
      - {name: frobnicate}
      - {name: run_command}
  - {name: books, sensitivity: money, tools: [{name: note, class: write}]}
  - {name: iam, sensitivity: auth, tools: [{name: rename, class: write}]}
  - {name: code, preset: claude-code}
agents:
  - {name: new, watch_until: "2099-01-01T00:00:00Z", forbidden: [shop.close]}
  - {name: held, watch_until: "2099-01-01T00:00:00Z", paused: true}
  - {name: checked, level: semi, spot_check: 100%}
rules:
  - {effect: ask, tool: shop.publish}
  - {effect: ask, command: git push}
  - {effect: deny, tool: shop.mail, when: [{arg: to, op: domain, value: rival.example}]}
  - {effect: allow, for: "agent:checked", tool: shop.mail, spot_check: 100%}
tests:
  - {name: what its level asks for runs, person: o@example.com, agent: new, tool: shop.edit, want: {verdict: allow, reason: watching}}
  - {name: a read keeps its own reason, person: o@example.com, agent: new, tool: shop.look, want: {verdict: allow, reason: level}}
  - {name: a tainted run goes on, person: o@example.com, agent: new, tool: shop.edit, run: {tainted: true}, want: {reason: watching}}
  - {name: so does a guess, person: o@example.com, agent: new, tool: shop.frobnicate, want: {reason: watching}}
  - {name: and a sensitive module, person: o@example.com, agent: new, tool: iam.rename, want: {reason: watching}}
  - {name: and a line, person: o@example.com, agent: new, tool: code.Bash, args: {command: npm test}, cwd: /p, want: {reason: watching}}
  - {name: money asks, person: o@example.com, agent: new, tool: shop.refund, want: {verdict: ask, reason: money}}
  - {name: so does a money module, person: o@example.com, agent: new, tool: books.note, want: {verdict: ask, reason: money}}
  - {name: and a guess with an amount, person: o@example.com, agent: new, tool: shop.frobnicate, args: {amount: 5, currency: EUR}, want: {verdict: ask, reason: money}}
  - {name: and money in no module, person: o@example.com, agent: new, tool: send_payment, want: {verdict: ask, reason: money}}
  - {name: deleting asks, person: o@example.com, agent: new, tool: shop.wipe, want: {verdict: ask, reason: destructive}}
  - {name: in a line too, person: o@example.com, agent: new, tool: code.Bash, args: {command: npm test && rm -rf /srv}, cwd: /p, want: {verdict: ask, reason: destructive}}
  - {name: and a line that could be any, person: o@example.com, agent: new, tool: code.Bash, args: {command: "X=rm; $X -rf ~/docs"}, cwd: /p, want: {verdict: ask}}
  - {name: and one that speaks of money to a service, person: o@example.com, agent: new, tool: code.Bash, args: {command: "stripe refunds create --charge ch_1"}, cwd: /p, want: {verdict: ask}}
  - {name: by curl too, person: o@example.com, agent: new, tool: code.Bash, args: {command: "curl -d charge=ch_1 https://api.example.com/v1/refunds"}, cwd: /p, want: {verdict: ask}}
  - {name: but not code about money, person: o@example.com, agent: new, tool: code.Bash, args: {command: "go test ./refunds"}, cwd: /p, want: {verdict: allow}}
  - {name: deleting by a tool that is not known to take a line, person: o@example.com, agent: new, tool: shop.run_command, args: {command: "rm -rf /srv/data"}, cwd: /p, want: {verdict: ask}}
  - {name: however deep, person: o@example.com, agent: new, tool: shop.run_command, args: {steps: [{script: "rm -rf /srv"}]}, want: {verdict: ask}}
  - {name: whose other lines run, person: o@example.com, agent: new, tool: shop.run_command, args: {command: "make build"}, cwd: /p, want: {verdict: allow}}
  - {name: an ask rule asks, person: o@example.com, agent: new, tool: shop.publish, want: {verdict: ask, reason: rule}}
  - {name: behind a guard too, person: o@example.com, agent: new, tool: shop.publish, run: {tainted: true}, want: {verdict: ask, reason: tainted}}
  - {name: and for one part of a line, person: o@example.com, agent: new, tool: code.Bash, args: {command: npm test && git push}, cwd: /p, want: {verdict: ask}}
  - {name: a deny rule denies, person: o@example.com, agent: new, tool: shop.mail, args: {to: a@rival.example}, want: {verdict: deny, reason: rule}}
  - {name: so does its forbidden list, person: o@example.com, agent: new, tool: shop.close, want: {verdict: deny, reason: forbidden}}
  - {name: and a plan, person: o@example.com, agent: new, tool: shop.edit, run: {plan: true}, want: {verdict: deny, reason: plan}}
  - {name: and a pause, person: o@example.com, agent: held, tool: shop.edit, want: {verdict: deny, reason: paused}}
  - {name: it ends on time, person: o@example.com, agent: new, tool: shop.edit, at: "2099-01-01T00:00:00Z", want: {verdict: ask, reason: level}}
  - {name: an agent's spot checks are left out, person: o@example.com, agent: checked, tool: shop.edit, want: {verdict: allow, reason: level}}
  - {name: and a rule's, person: o@example.com, agent: checked, tool: shop.mail, args: {to: a@example.com}, want: {verdict: allow, reason: rule}}
