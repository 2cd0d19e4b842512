people:
  - {email: owner@example.com, name: Shop Owner, role: owner}
  - {email: finance-1@example.com, name: Finance 1, role: member}
  - {email: finance-2@example.com, name: Finance 2, role: member}
  - {email: auditor@example.com, name: Sample Auditor, role: auditor}

groups:
  - {name: finance, members: [finance-1@example.com, finance-2@example.com]}

settings:
  money_signers:
    - {who: "group:finance", up_to: {EUR: 50}}

modules:
  - name: shop
    mcp: {url: "SHOP_URL"}
    trusted: true
    tools:
      - {name: get_order, class: read}
      - {name: get_customer, class: read}
      - {name: update_order, class: irreversible, guidance: Refuse a change that the customer has not confirmed.}
      - {name: read_message, class: read, outside: true} # customers write these
      - {name: edit_product, class: write}
      - {name: send_mail, class: external}
      - {name: delete_customer, class: destructive}
      - name: create_refund
        class: spend
        takes: {amount: amount, currency: currency, payee: customer}

rules:
  - name: refunds go to finance
    effect: ask
    tool: shop.create_refund
    approvers: ["group:finance", "person:owner@example.com"]
    waits: 72h

caps:
  - {name: daily refunds, tool: shop.create_refund, max: {EUR: 200}, per: day}

models:
  - {name: script, api: openai-compatible, url: "SHOP_URL/v1"}
agents:
  - name: clerk
    description: Answers customers and keeps the shop tidy.
    level: semi
    modules: [shop]
  - name: scripted-clerk
    description: Runs here on a script, not a real model. Whatever you say, it looks up order 1043 and asks to refund 5 euros.
    emoji: 📜
    colour: teal
    level: semi
    modules: [shop]
    task_work: true
    connection: script
    model: scripted
  - name: stock-keeper
    description: Keeps the product pages up to date. It worked before the gate came, so it is only watched this week.
    emoji: 📦
    colour: blue
    modules: [shop]
    watch_until: WATCH_UNTIL
