people:
  - {email: owner@example.com, name: Shop Owner, role: owner}

modules:
  - name: shop
    mcp: {url: "SHOP_URL"}
    trusted: true
    tools:
      - {name: get_order, class: read}
      - {name: read_message, class: read, outside: true} # customers write these
      - {name: edit_product, class: write}
      - {name: send_mail, class: external}
      - {name: delete_customer, class: destructive}
      - {name: create_refund, class: spend}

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
