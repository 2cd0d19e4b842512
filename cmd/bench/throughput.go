package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const manyCallers, side = 64, 100

// tenThousandRules has a rule for each of 100 agents and 100 tools, with one condition.
func tenThousandRules() string {
	return "rules:\n" + repeat(side*side, "\n", func(i int) string {
		return fmt.Sprintf(
			"- {effect: allow, for: 'agent:agent-%d', tool: own.t%d, when: [{arg: store, op: eq, value: 7}]}",
			i/side,
			i%side,
		)
	})
}

// hundredTools has tools of a class, and one that asks, and one that taints.
func hundredTools(class func(i int) string) string {
	return "modules: [{name: own, tools: [{name: send, class: external}, {name: fetch, class: read, outside: true}, " +
		repeat(side, ", ", func(i int) string { return fmt.Sprintf("{name: t%d, class: %s}", i, class(i)) }) + "]}]\n"
}

// opa answers the same calls by the same rules, and records nothing.
func (d *deployment) opa() []contender {
	if !installed("opa") {
		return nil
	}
	tools := repeat(side, ",", func(i int) string { return fmt.Sprintf(`"own.t%d":{"store":7}`, i) })
	data := d.file(
		`{"rules":{` + repeat(side, ",", func(i int) string { return fmt.Sprintf(`"agent-%d":{%s}`, i, tools) }) + "}}",
	)
	policy := filepath.Join(d.dir, "gate.rego")
	check(
		os.WriteFile(
			policy,
			[]byte(
				"package gate\ndefault allow := false\nallow if data.rules[input.agent][input.tool].store == "+
					"input.args.store\n",
			),
			0o600,
		),
	)
	addr := d.freeAddr()
	opa := must(
		d.start(
			addr,
			"/health",
			"opa",
			"run",
			"--server",
			"--addr",
			addr,
			"--skip-version-check",
			"--log-level",
			"error",
			policy,
			data,
		),
	)
	return []contender{{"OPA", func(i int) func() {
		return d.poster(opa.url, "/v1/data/gate/allow", "", "true", func(n int) string {
			return fmt.Sprintf(
				`{"input":{"agent":"agent-%d","tool":"own.t%d","args":{"store":7,"n":%d}}}`, i, n%side, n,
			)
		})
	}}}
}

func (cmd *speedCommand) verdicts(r *rig) {
	d := r.deploy(manyCallers, side, hundredTools(func(int) string { return "write" })+tenThousandRules())
	server := d.serve(cmd.Flag...)
	var answered atomic.Int64
	contenders := []contender{{"Countersign", func(i int) func() {
		return r.poster(server.url, callsPath, callingKey(i), `"allow"`, func(n int) string {
			answered.Add(1)
			return fmt.Sprintf(`{"tool":"own.t%d","args":{"store":7,"n":%d}}`, n%side, n)
		})
	}}}
	cmd.race(manyCallers, append(contenders, d.opa()...)...)
	fmt.Printf(
		"%d verdicts were answered, and %d are in the log\n",
		answered.Load(),
		d.count(`SELECT count(*) FROM log WHERE kind = 'verdict'`),
	)

	dryRun := d.file("rules: [{effect: deny, tool: own.t1}]")
	with := timed(func() { must(d.command("apply", "--dry-run", dryRun)) })
	without := timed(func() { must(d.command("apply", "--dry-run", d.file("rules: []"))) })
	fmt.Printf("their replay adds %v to apply --dry-run\n", (with - without).Round(time.Millisecond))
}

// counts sets writes, which count as repeats and under two caps, beside reads, which count under nothing.
func (cmd *speedCommand) counts(r *rig) {
	const caps = `
caps:
- {class: write, max_calls: 1000000000, per: day}
- {class: write, module: own, max_calls: 1000000000, per: hour}`
	classes := []string{"write", "read"}
	d := r.deploy(manyCallers, side, hundredTools(func(i int) string { return classes[i%2] })+tenThousandRules()+caps)
	server := d.serve(cmd.Flag...)
	calling := func(first int) func(int) func() {
		return func(i int) func() {
			return r.poster(server.url, callsPath, callingKey(i), `"allow"`, func(n int) string {
				return fmt.Sprintf(`{"tool":"own.t%d","args":{"store":7,"n":%d}}`, (2*n+first)%side, n)
			})
		}
	}
	cmd.race(manyCallers, contender{"counted", calling(0)}, contender{"uncounted", calling(1)})
}

type bearer struct {
	key string
	http.RoundTripper
}

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+b.key)
	return b.RoundTripper.RoundTrip(request)
}

func (cmd *speedCommand) relay(r *rig) {
	const callers = 32
	up := r.startUpstream()
	d := r.deploy(callers, 1, up.workspace())
	var sessions []*mcp.ClientSession
	defer func() {
		for _, session := range sessions {
			_ = session.Close() // nothing hangs on it
		}
	}()
	over := func(name, url, tool string) contender {
		return contender{name, func(i int) func() {
			transport := &mcp.StreamableClientTransport{
				Endpoint:   url,
				HTTPClient: &http.Client{Transport: bearer{callingKey(i), r.http.Transport}},
			}
			session := must(
				mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).
					Connect(r.ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: "2025-11-25"}),
			)
			sessions = append(sessions, session)
			return func() {
				result := must(
					session.CallTool(r.ctx, &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(`{"order":7}`)}),
				)
				if result.IsError {
					check(fmt.Errorf("%s: %v", name, result.Content[0]))
				}
			}
		}}
	}
	contenders := []contender{
		over("Countersign", d.serve(cmd.Flag...).url+"/mcp", "up__look"),
		over("directly", up.url(), "look"),
	}
	if installed("vmcp") {
		addr := r.freeAddr()
		host, port, _ := strings.Cut(addr, ":")
		config := d.file(fmt.Sprintf(`
name: bench
groupRef: bench
backends: [{name: up, url: %q, transport: streamable-http}]
incomingAuth: {type: anonymous}
outgoingAuth: {source: inline, default: {type: unauthenticated}}
aggregation: {conflictResolution: prefix, conflictResolutionConfig: {prefixFormat: "{workload}_"}}`, up.url()))
		peer := must(
			r.start(
				addr,
				"/health",
				"vmcp",
				"serve",
				"--config",
				config,
				"--host",
				host,
				"--port",
				port,
				"--enable-audit",
			),
		)
		contenders = append(contenders, over("vmcp", peer.url+"/mcp", "up_look"))
	}
	cmd.race(callers, contenders...)
}
