version: "2"

linters:
  default: standard
  disable: [govet] # make lint runs go vet itself
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - noctx
    - nolintlint
    - revive
    - rowserrcheck
    - sqlclosecheck
    - testifylint
    - unconvert
    - unparam
    - usetesting
  settings:
    testifylint:
      # JSONEq compares through float64, and these tests are about JSON staying digit for digit.
      disable: [encoded-compare]
    nolintlint:
      require-explanation: true
      require-specific: true
    # The layout of docs/architecture.md.
    depguard:
      rules:
        domain:
          files: ["**/domain/**", "!$test"]
          deny:
            - { pkg: database/sql, desc: "the domain knows no SQL" }
            - { pkg: github.com/jmoiron/sqlx, desc: "the domain knows no SQL" }
            - { pkg: github.com/lib/pq, desc: "the domain knows no SQL" }
            - { pkg: net/http, desc: "the domain knows no HTTP" }
            - { pkg: github.com/labstack/echo, desc: "the domain knows no HTTP" }
            - { pkg: github.com/a-h/templ, desc: "the domain knows no pages" }
            - { pkg: github.com/countersign/countersign/views, desc: "the domain knows no pages" }
            - { pkg: github.com/riverqueue, desc: "the domain knows no job queue" }
            - { pkg: github.com/countersign/countersign/db, desc: "imports point at the domain" }
            - { pkg: github.com/countersign/countersign/handlers, desc: "imports point at the domain" }
            - { pkg: github.com/countersign/countersign/web, desc: "imports point at the domain" }
        policy:
          files: ["**/domain/policy/**", "**/domain/reader/**", "!$test"]
          deny:
            - { pkg: context, desc: "the policy is a pure function" }
            - { pkg: github.com/countersign/countersign/domain/gate, desc: "the policy is a pure function" }
            - { pkg: github.com/countersign/countersign/domain/workspace, desc: "the policy is a pure function" }
        gate:
          files: ["**/domain/gate/**", "!$test"]
          deny:
            - { pkg: github.com/countersign/countersign/domain/workspace, desc: "they use the gate, never the reverse" }
            - { pkg: github.com/countersign/countersign/domain/hosted, desc: "they use the gate, never the reverse" }
            - { pkg: github.com/countersign/countersign/domain/builtin, desc: "they use the gate, never the reverse" }
            - { pkg: github.com/countersign/countersign/domain/notify, desc: "they use the gate, never the reverse" }
        db:
          files: ["**/db/**", "!**/dbtest/**", "!$test"]
          deny:
            - { pkg: github.com/countersign/countersign/handlers, desc: "imports point at the domain" }
            - { pkg: github.com/countersign/countersign/web, desc: "imports point at the domain" }
            - { pkg: github.com/countersign/countersign/views, desc: "imports point at the domain" }
            - { pkg: github.com/countersign/countersign/domain/policy, desc: "db stores, and decides nothing" }
        views:
          files: ["**/views/**", "!$test"]
          deny:
            - { pkg: database/sql, desc: "views only draw" }
            - { pkg: encoding/csv, desc: "views only draw" }
            - { pkg: github.com/labstack/echo, desc: "views only draw" }
            - { pkg: github.com/countersign/countersign/db, desc: "views only draw" }
            - { pkg: github.com/countersign/countersign/migrations, desc: "views only draw" }
            - { pkg: github.com/countersign/countersign/handlers, desc: "views only draw" }
            - { pkg: github.com/countersign/countersign/web, desc: "views only draw" }
        ui:
          files: ["**/views/ui/**", "!$test"]
          deny:
            - { pkg: github.com/countersign/countersign/views/, desc: "every job stands on ui, and ui on none of them" }
        handlers:
          files: ["**/handlers/**", "!$test"]
          deny:
            - { pkg: github.com/countersign/countersign/db, desc: "only cmd wires them in" }
            - { pkg: github.com/countersign/countersign/web, desc: "only cmd wires them in" }
        routes:
          files: ["**/web/*.go", "!$test"]
          deny:
            - { pkg: github.com/countersign/countersign/db, desc: "only cmd wires them in" }
            - { pkg: github.com/countersign/countersign/web/outbound, desc: "only cmd wires them in" }
            - { pkg: github.com/countersign/countersign/web/channels, desc: "only cmd wires them in" }
        ways-out:
          files: ["**/web/channels/**", "**/web/outbound/**", "!$test"]
          deny:
            - { pkg: github.com/countersign/countersign/db, desc: "only cmd wires it in" }
        chats:
          files: ["**/*.go", "!**/web/channels/**", "!$test"]
          deny:
            - { pkg: github.com/slack-go, desc: "a channel lives in its own folder" }
            - { pkg: github.com/go-telegram, desc: "a channel lives in its own folder" }

  exclusions:
    rules:
      # Servers still ask for sampling and roots, which the SDK has deprecated.
      - { path: handlers/mcp/questions.go, text: SA1019 }

formatters:
  enable: [gofmt, goimports, golines]
  settings:
    golines: { max-len: 120, reformat-tags: false }
    goimports:
      local-prefixes: [github.com/countersign/countersign]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
