BINARY := bin/countersign
FUZZTIME ?= 30s
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64
PEERS  := cmd/countersign/testdata/peers

.PHONY: build dist run demo test race fuzz conformance bench chaos lint generate

build: ## Build bin/countersign
	go build -o $(BINARY) ./cmd/countersign

dist: ## Build an archive for each of PLATFORMS in dist/, with checksums
	rm -rf dist
	for platform in $(PLATFORMS); do \
		CGO_ENABLED=0 GOOS=$${platform%-*} GOARCH=$${platform#*-} go build -ldflags='-s -w' -o dist/stage/countersign ./cmd/countersign && \
		tar -czf dist/countersign-$$platform.tar.gz README.md docs -C dist/stage countersign || exit; done
	rm -r dist/stage
	cd dist && shasum -a 256 *.tar.gz > SHA256SUMS

run: build ## Serve, with the data in ~/.local/share/countersign
	$(BINARY) serve

demo: build ## Serve a sample shop with waiting calls, on throw-away data
	$(BINARY) demo

# The tests that start real processes use TEST_PROGRAM, or else a fresh build.
test: $(if $(TEST_PROGRAM),,build) $(PEERS)/node_modules/.package-lock.json ## Run every test, on real PostgreSQL
	@command -v node >/dev/null || echo "Node.js is missing, so the tests with real MCP peers cannot run: apt install nodejs npm"
	@{ command -v chromium || command -v chromium-browser || command -v google-chrome; } >/dev/null || [ -d "/Applications/Google Chrome.app" ] || \
		echo "No browser was found, so the tests in a browser cannot run: apt install chromium"
	TEST_PROGRAM="$(or $(TEST_PROGRAM),$(CURDIR)/$(BINARY))" go test -count=1 -vet=off -timeout 10m ./...

race: $(PEERS)/node_modules/.package-lock.json ## The same with the race detector, which takes twice as long
	go test -race -count=1 -vet=off -timeout 15m ./...

fuzz: ## Fuzz each parser for FUZZTIME
	for target in exact:Arguments exact:CanonicalForm policy:Conditions workspace:WorkspaceFile; do \
		go test -vet=off -run '^$$' -fuzz "Fuzz$${target#*:}" -fuzztime $(FUZZTIME) "./domain/$${target%:*}" || exit; done

bench: build ## Measure speed, beside opa and vmcp if they are on PATH
	go run ./cmd/bench speed

chaos: build ## Check the promises through 10,000 requests and 200 faults
	go run ./cmd/bench chaos

conformance: ## Run the official MCP conformance suite against /mcp; needs Node.js 22
	npm ci --prefix cmd/countersign/testdata/conformance --ignore-scripts --no-audit --no-fund
	go build -o bin/everything-server github.com/modelcontextprotocol/go-sdk/conformance/everything-server
	CONFORMANCE_FIXTURE=$(CURDIR)/bin/everything-server go test -vet=off -count=1 -run TestConformance -v ./cmd/countersign

lint: ## Run go vet and golangci-lint
	go vet ./...
	golangci-lint run

generate: ## Bring the Go code of the templates up to date
	go tool templ fmt views
	go tool templ generate

# The real MCP servers and clients that the tests talk to. Without npm, the tests that need them say so.
$(PEERS)/node_modules/.package-lock.json: $(PEERS)/package-lock.json
	if command -v npm >/dev/null; then npm ci --prefix $(PEERS) --ignore-scripts --no-audit --no-fund; fi
