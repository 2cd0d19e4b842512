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
    # Imports point at domain.
    depguard:
      rules:
        domain:
          files: ["**/domain/**", "!$test"]
          deny:
            - { pkg: database/sql, desc: the domain knows no SQL }
            - { pkg: github.com/jmoiron/sqlx, desc: the domain knows no SQL }
            - { pkg: github.com/lib/pq, desc: the domain knows no SQL }
            - { pkg: net/http, desc: the domain knows no HTTP }
            - { pkg: github.com/labstack/echo, desc: the domain knows no HTTP }
            - { pkg: github.com/a-h/templ, desc: the domain knows no pages }
            - { pkg: github.com/riverqueue, desc: the domain knows no job queue }
            - { pkg: github.com/countersign/countersign/views, desc: imports point at the domain }
        inner:
          files: ["**/domain/**", "**/views/**", "**/db/**", "!$test"]
          deny:
            - { pkg: github.com/countersign/countersign/handlers, desc: imports point at the domain }
            - { pkg: github.com/countersign/countersign/web, desc: imports point at the domain }
        views:
          files: ["**/views/**", "!$test"]
          deny:
            - { pkg: database/sql, desc: views know only the domain and static }
            - { pkg: github.com/labstack/echo, desc: views know only the domain and static }
            - { pkg: github.com/countersign/countersign/migrations, desc: views know only the domain and static }
        gate:
          files: ["**/domain/gate/**", "**/domain/policy/**"]
          deny:
            - { pkg: github.com/countersign/countersign/domain/hosted, desc: "runs use the gate, never the reverse" }
            - { pkg: github.com/countersign/countersign/domain/builtin, desc: "built-in tools use the gate, never the reverse" }
        wiring:
          files: ["**/domain/**", "**/views/**", "**/handlers/**", "**/web/*.go", "!$test"]
          deny:
            - { pkg: github.com/countersign/countersign/db, desc: only cmd and tests import db }
            - { pkg: github.com/countersign/countersign/web/outbound, desc: only cmd and tests import the ways out }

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
