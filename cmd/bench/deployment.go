package main

import (
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// deployment is one database, with an owner and some members.
// Each has a key that calls, as an agent, and one that decides.
type deployment struct {
	*rig
	databaseURL string
	sql         *sql.DB
}

func callingKey(person int) string  { return fmt.Sprintf("calls-%d", person) }
func decidingKey(person int) string { return fmt.Sprintf("decides-%d", person) }

// deploy makes person 0 the owner. A key's token is its name, and person n's calls are by agent-(n mod agents).
func (r *rig) deploy(people, agents int, workspace string) *deployment {
	name := fmt.Sprintf("run_%d", r.names.Add(1))
	admin := must(sql.Open("postgres", r.cluster.URL("postgres")))
	must(admin.ExecContext(r.ctx, "CREATE DATABASE "+name))
	check(admin.Close())
	d := &deployment{rig: r, databaseURL: r.cluster.URL(name)}
	d.sql = must(sql.Open("postgres", d.databaseURL))
	d.sql.SetMaxOpenConns(4)
	member := func(i int) string { return fmt.Sprintf("{email: %d@example.com, role: member}", i+1) }
	agent := func(i int) string { return fmt.Sprintf("{name: agent-%d}", i) }
	d.apply("people: [{email: 0@example.com, role: owner}, " + repeat(people-1, ", ", member) + "]\n" +
		"agents: [" + repeat(agents, ", ", agent) + "]\n" +
		workspace)
	d.exec(`
		INSERT INTO keys (name, hash, person, kind, agent, revoked)
		SELECT name, encode(sha256(name::bytea), 'hex'), n || '@example.com', kind, agent, false
		FROM generate_series(0, $1 - 1) n,
			LATERAL (VALUES ('calls-' || n, 'call', 'agent-' || n % $2), ('decides-' || n, 'decide_money',
			'')) keys (name, kind, agent)`, people, agents)
	return d
}

func repeat(count int, between string, item func(i int) string) string {
	items := make([]string, count)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, between)
}

func (d *deployment) exec(query string, args ...any) { must(d.sql.ExecContext(d.ctx, query, args...)) }

func (d *deployment) count(query string, args ...any) (count int) {
	check(d.sql.QueryRowContext(d.ctx, query, args...).Scan(&count))
	return count
}

func (d *deployment) storage(args ...string) []string {
	return append(args, "--data", filepath.Join(d.dir, "key"), "--database-url", d.databaseURL)
}

func (d *deployment) command(args ...string) (string, error) {
	out, err := exec.CommandContext(d.ctx, d.program, d.storage(args...)...).Output()
	if failed, ran := errors.AsType[*exec.ExitError](err); ran {
		err = fmt.Errorf("%s: %s", args[0], failed.Stderr)
	}
	return strings.TrimSpace(string(out)), err
}

func (d *deployment) file(content string) string {
	path := filepath.Join(d.dir, fmt.Sprintf("%d.yaml", d.names.Add(1)))
	check(os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (d *deployment) apply(workspace string) { must(d.command("apply", d.file(workspace))) }

func (d *deployment) serveAt(addr string, flags ...string) (*process, error) {
	return d.start(addr, "/readyz", d.program, d.storage(append([]string{"serve", "--addr", addr}, flags...)...)...)
}

func (d *deployment) serve(flags ...string) *process { return must(d.serveAt(d.freeAddr(), flags...)) }

func (d *deployment) call(url string, person int, tool, args string, wait int, header ...string) answer {
	return d.send(
		http.MethodPost,
		url+"/api/v1/calls",
		callingKey(person),
		fmt.Sprintf(`{"tool":%q,"args":%s,"wait":%d}`, tool, args, wait),
		header...)
}

func (d *deployment) sign(url string, person int, c card) answer {
	return d.send(
		http.MethodPost,
		url+"/api/v1/requests/"+c.ID+"/sign",
		decidingKey(person),
		fmt.Sprintf(`{"digest":%q}`, c.Digest),
	)
}
