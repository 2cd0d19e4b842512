# Package managers, build tools and test runners. Anything that builds, installs or runs a project's scripts has the class own.

- names: npm
  class: own
  flags: -w|--workspace= --workspaces --prefix=DIR -s|--silent -g|--global
  diverts: --script-shell= --node-options= --userconfig= --globalconfig=
  version: -v
  global: true
  aliases: {pub: publish, i: install, add: install, t: test, run-script: run, list: ls, la: ls, info: view, show: view, v: view, x: exec, rm: uninstall, remove: uninstall, why: explain}
  exact: true
  tests: {read: [npm --version], own: [npm init -y, npm config list, npm --userconfig a ls]}
- {names: pnpm, class: own, version: -v, diverts: --config.script-shell= --config.node-options=, flags: -F|--filter= -r|--recursive -w|--workspace-root -C|--dir=DIR -s|--silent -g|--global, global: true, aliases: {i: install, t: test, list: ls, info: view}, tests: {own: [pnpm dev]}}
- {names: yarn|bun, class: own, version: -v, flags: --cwd=DIR -s|--silent, global: true, tests: {own: [yarn, bun a.ts]}}
- names: npm ls|explain|root|prefix|fund, pnpm ls|why|root|bin, pnpm licenses list, yarn list|why, bun pm ls, npm pkg get
  flags: -alp --all --depth= --json --long --parseable --omit= --prod --dev --pattern=
  operands: text
  here: true
  tests: {read: [npm ls --depth=0, pnpm why react, npm list -g, npm pkg get version], own: [npm pkg set a=b]}
- {names: "npm view|outdated|search, pnpm view|outdated, yarn info|outdated", flags: --json --long, operands: text, check: registry, fetches: "https://www.npmjs.com",
  tests: {read: [npm view @types/node@20 version, npm outdated], own: ["npm view git+https://example.com/a", npm view a --registry=b]}}
- {names: "npm|pnpm|yarn audit", flags: --json --audit-level= --omit= --prod, with_operands: own, elsewhere: true, exact: true, tests: {read: [npm audit --json], own: [npm audit fix]}}
- {names: "npm|pnpm|yarn|bun test, npm start, pnpm|yarn build|lint|typecheck|format|check", class: own, why: runs the project's code, stem: 0, tests: {own: [npm test, pnpm -r build, yarn lint --help]}}
- {names: "npm|pnpm|yarn|bun run, deno task", class: own, why: runs the project's code, stem: 1, tests: {own: [npm run test]}}
- names: >-
    npm install|ci|update|uninstall|link, pnpm|yarn|bun install|add|update|remove, pip install|uninstall|download, uv sync|add|remove|lock|venv, uv pip install|sync|uninstall,
    uv tool install, poetry install|add|update|lock, cargo install|add|update, go get|install, gem install, bundle install|update|add, composer install|require|update,
    brew|apt|apt-get|dnf|apk install|upgrade|update
  class: own
  why: installs packages, which can run code
  exact: true
  tests: {own: [npm i left-pad, pip3 install -e ., uv pip install a, go get example.com/a]}
- names: npm|pnpm|yarn|bun|cargo|poetry|uv|deno publish, npm deprecate, npm dist-tag add, twine upload, gem push, dotnet nuget push
  class: external
  lenient: true
  exact: true
  tests: {external: [npm publish --access public, cargo publish, twine upload dist/a]}
- {names: "npm unpublish, npm cache clean, cargo yank|clean, gem yank, go clean, brew uninstall, apt|apt-get remove|purge|autoremove", class: destructive, lenient: true, tests: {destructive: [npm unpublish a, cargo clean]}}
- names: npx|bunx|uvx, npm exec, pnpm|yarn exec|dlx, uv|poetry|pipenv|pipx|pdm|hatch run, bundle exec
  class: own
  why: runs a program of the project's, or one that it downloads
  flags: -yq --yes --no-install --frozen --locked --no-sync --no-project --quiet --all-extras --extra= --group= --python=
  wraps: command
  stem: 0
  tests: {own: [npx tsc --noEmit, uv run pytest -q, uv run ls], destructive: [npx rimraf dist, uv run --with a rm b]}
- names: pytest|unittest|tsc|eslint|prettier|vitest|jest|mocha|mypy|pyright|black|isort|flake8|pylint|rspec|rubocop|phpunit|rustfmt
  class: own
  why: runs the project's code or configuration
  stem: 0
  tests: {read: [tsc --version], own: [pytest tests/a.py -q, tsc --noEmit]}
- {names: ruff|ty|golangci-lint|biome, class: own, why: runs the project's code or configuration, stem: 1, tests: {read: [ruff --version], own: [ruff check .]}}
- {names: javac|java|rustc, class: own, why: builds or runs code, version: -version -vV -V, exact: true, tests: {read: [java -version, rustc -vV], own: [java -jar a.jar]}}
- {names: make|just|rake|rails|task|mvn|mvnw|gradle|gradlew|sbt|lein|mix|cmake|ninja|bazel|gcc|clang, class: own, why: builds or runs code, exact: true, tests: {read: [make --version], own: [make -n, make test]}}

- {names: "pip, uv, poetry, gem, bundle, composer, brew, dotnet, deno", class: own, version: -V, flags: -q|--quiet, exact: true, tests: {read: [uv --version], own: [pip config list, brew services start a]}}
- names: pip list|show|freeze|check, uv pip list|show|freeze|check|tree, uv python|tool list, poetry show, gem list, brew list|leaves, apt list|show
  flags: -fv --editable --files --format= --installed --local --not-required --outdated --tree --user --verbose --versions
  operands: text
  elsewhere: true
  tests: {read: [pip list --outdated, uv pip show a, brew list], own: [pip list --python ./a, pip list --log /etc/a]}
- {names: go, class: own, style: words, flags: -C=DIR, exact: true, tests: {own: [go generate ./..., go tool a]}}
- {names: go version|doc|list, style: words, flags: -all -short -src -u -m -e -json -deps -test -versions -f= -tags=, operands: text, elsewhere: true,
  tests: {read: [go version, go list -m all, go doc -all fmt], own: [go list -toolexec=sh -export, go doc -http]}}
- {names: go mod graph|why|verify, style: words, flags: -m, operands: text, elsewhere: true, tests: {read: [go mod why -m a], own: [go mod tidy]}}
- {names: go env, style: words, flags: -json, operands: text, check: go env, elsewhere: true, tests: {read: [go env GOPATH], own: [go env -w GOFLAGS=a]}}
- {names: go test|build|vet|fmt, class: own, why: builds or runs code, style: words, stem: 0,
  diverts: -exec|--exec= -toolexec|--toolexec= -vettool|--vettool= -ldflags|--ldflags= -overlay|--overlay= -modfile|--modfile=, write: -o=OUT, tests: {own: [go test ./...]}}
- {names: go run, class: own, why: builds or runs code, style: words, script: 1, tests: {own: [go run ./cmd/a]}}
- {names: gofmt|goimports, style: words, flags: -d -e -l -s, operands: read, recursive: always, exact: true, tests: {read: [gofmt -l .], own: [gofmt -w .]}}
- {names: cargo, class: own, flags: -q|--quiet --offline --locked, diverts: --config= --manifest-path= -Z=, version: -V, global: true, aliases: {b: build, c: check, t: test, r: run}, exact: true, tests: {read: [cargo --version], own: [cargo expand]}}
- {names: cargo tree|metadata|pkgid|locate-project, flags: -d -e|--edges= -i|--invert= -p|--package= --depth= --duplicates --format-version= --no-deps --workspace --all-features,
  operands: text, elsewhere: true, tests: {read: [cargo tree -i serde], own: [cargo tree --config a]}}
- {names: "cargo build|check|test|clippy|fmt|doc|bench, dotnet build|test", class: own, why: builds or runs code, stem: 0, tests: {own: [cargo test --workspace]}}
