settings: {request_ttl: 48h}
people:
  - {email: owner@example.com, name: Owner, role: owner}
  - {email: editor@example.com, name: Editor, role: editor}
modules:
  - name: till
    tools:
      - {name: get_order, class: read}
      - {name: read_message, class: read, outside: true}
      - {name: send_mail, class: external}
      - {name: delete_customer, class: destructive}
      - {name: create_refund, class: spend}
agents:
  - {name: clerk, level: semi}
rules:
  - name: mail to colleagues
    effect: allow
    for: agent:clerk
    tool: till.send_mail
    when: [{arg: to, op: domain, value: example.com}]
    expires: 2099-01-01
  - {name: keep customers, effect: deny, class: destructive}
tests:
  - name: mail to strangers asks
    person: owner@example.com
    agent: clerk
    tool: till.send_mail
    args: {to: someone@example.org}
    want: {verdict: ask, reason: level}
