package gate_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/db"
	"github.com/countersign/countersign/db/dbtest"
	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/counter"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/gate/gatetest"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/domain/workspace/file"
)

const brakedShop = `
people: [{email: owner@example.com, role: owner}, {email: near@example.com, role: editor, modules: [shop]}]
modules:
  - name: shop
    tools: [{name: look, class: read}, {name: edit, class: write}, {name: mail, class: external}, {name: pay, class: spend}]
  - {name: stock, tools: [{name: set, class: write}, {name: pay, class: spend}]}
  - {name: code, preset: claude-code}
agents: [{name: clerk, level: semi}, {name: other, level: semi}]`

// yard is real gates on one real database, for tools that their callers run. Its clock stands still.
type yard struct {
	t         *testing.T
	store     *db.DB
	watcher   domain.Watcher
	workspace *workspace.Service
	clock     gatetest.Clock
	replica
}

type replica struct {
	gate   *gate.Gate
	counts *counter.Sharer
}

func newYard(t *testing.T, change string) *yard {
	y := &yard{t: t, store: dbtest.New(t).Open(t)}
	y.clock.Set(time.Now().UTC().Truncate(time.Hour).Add(time.Hour))
	watcher, err := y.store.Listen()
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, watcher.Close()) })
	y.watcher = watcher
	y.workspace, err = workspace.New(t.Context(), y.store, secret.Key{})
	require.NoError(t, err)
	y.apply(brakedShop)
	for _, agent := range []domain.AgentName{"clerk", "other"} {
		key := domain.Key{Name: domain.KeyName(agent), Person: theOwner.Person, Agent: agent, Kind: domain.KeyCalls}
		_, err := y.workspace.CreateKey(t.Context(), domain.Operator, key)
		require.NoError(t, err)
	}
	y.apply(change)
	y.replica = y.start()
	return y
}

var theOwner = domain.Actor{Person: "owner@example.com", Via: domain.ViaBrowser}

func keyOf(agent string) domain.Actor {
	return domain.Actor{Person: theOwner.Person, Key: domain.KeyName(agent), Via: domain.ViaAPI}
}

func (y *yard) start() replica {
	counts := &counter.Sharer{Counts: counter.New(), Store: y.store, Now: y.clock.Now}
	require.NoError(y.t, counts.Exchange(y.t.Context()))
	g := gate.New(gate.Config{
		Store:      y.store,
		Snapshots:  y.workspace,
		Connectors: new(world),
		Counts:     counts.Counts,
		Watcher:    y.watcher,
		Now:        y.clock.Now,
	})
	y.t.Cleanup(g.Close)
	return replica{g, counts}
}

// apply leaves the snapshot behind, as a change on another replica does.
func (y *yard) apply(text string) {
	y.t.Helper()
	parsed, err := file.Read("w.yaml", strings.NewReader(text))
	require.NoError(y.t, err)
	_, err = parsed.Apply(y.t.Context(), y.workspace, file.ApplyOptions{})
	require.NoError(y.t, err)
}

// call is written as "agent tool arguments run", of which the last two may be left out.
func (y *yard) call(words string) gate.Answer {
	y.t.Helper()
	word := append(strings.Fields(words), "", "")
	args := json.RawMessage(strings.ReplaceAll(word[2], "_", " "))
	answer, err := y.gate.Call(y.t.Context(), keyOf(word[0]), gate.Call{Tool: word[1], Args: args, Run: word[3]})
	require.NoError(y.t, err)
	return answer
}

// reasons makes some calls. A word such as +5m moves the clock.
func (y *yard) reasons(calls ...string) string {
	y.t.Helper()
	var reasons []string
	for _, call := range calls {
		if wait, err := time.ParseDuration(call); err == nil {
			y.clock.Advance(wait)
		} else {
			reasons = append(reasons, string(y.call(call).Reason))
		}
	}
	return strings.Join(reasons, " ")
}

func TestWhatIsHeldBack(t *testing.T) {
	t.Parallel()
	const (
		edit      = "clerk shop.edit"
		twice     = "settings: {max_repeats: 2}"
		twoAnHour = `caps: [{for: "agent:clerk", class: write, max_calls: 2, per: hour}]`
	)
	watched := "agents: [{name: clerk, level: assist, watch_until: " + time.Now().
		AddDate(0, 0, 3).
		Format(time.DateOnly) +
		"}]\n"
	for name, c := range map[string]struct {
		workspace string
		calls     []string
		want      string
	}{
		"the same change":        {twice, []string{edit, edit, edit}, "level level repeating"},
		"in runs of their own":   {twice, []string{edit + " {} a", edit + " {} b", edit + " {} c"}, "level level repeating"},
		"however it is spelt":    {twice, []string{edit + ` {"a":1,"b":2}`, edit + ` {"b":2,"a":1}`, edit + ` {"a":1,_"b":2}`}, "level level repeating"},
		"no read":                {twice, slices.Repeat([]string{"clerk shop.look"}, 3), "level level level"},
		"no other change":        {twice, []string{edit, edit, edit + ` {"a":1}`, "clerk stock.set"}, "level level level level"},
		"no other agent's":       {twice, []string{edit, edit, "other shop.edit"}, "level level level"},
		"within ten minutes":     {twice, []string{"+59s", edit, edit, "+10m", edit}, "level level repeating"},
		"and not after eleven":   {twice, []string{edit, edit, "+11m", edit}, "level level level"},
		"an agent's own number":  {twice + "\nagents: [{name: clerk, max_repeats: 1}]", []string{edit, edit}, "level repeating"},
		"a loop that goes on":    {twice, []string{edit, edit, "+6m", edit, edit, "+6m", edit + " {} b"}, "level level repeating repeating repeating"},
		"a loop that is watched": {watched + twice, []string{edit, edit, edit}, "watching watching repeating"},

		"past a cap":          {twoAnHour, []string{edit, "clerk stock.set", edit + ` {"a":1}`}, "level level over_cap"},
		"only its own calls":  {twoAnHour, []string{edit, edit, "clerk shop.look", "other shop.edit"}, "level level level level"},
		"until the next hour": {twoAnHour, []string{edit, edit, "+1h", edit}, "level level level"},
		"asks do not use it":  {`caps: [{module: shop, max_calls: 1, per: day}]`, []string{"clerk shop.pay", "clerk shop.look", "other shop.look", "clerk stock.set"}, "money level over_cap level"},
		"by tool":             {`caps: [{tool: shop.edit, max_calls: 1, per: week}]`, []string{edit, "other shop.edit", "other stock.set"}, "level over_cap level"},
		"the tighter of two":  {`caps: [{name: a, max_calls: 9, per: day}, {name: b, max_calls: 2, per: day}]`, []string{edit, edit, edit}, "level level over_cap"},

		"an agent's spot checks": {"agents: [{name: clerk, spot_check: 100%}]", []string{edit, "clerk shop.look", "other shop.edit"}, "spot_check level level"},
		"a rule's":               {"rules: [{effect: allow, tool: shop.look, spot_check: 100%}]", []string{"clerk shop.look", edit}, "spot_check level"},
		"not those of a rule that is outranked": {
			"rules: [{effect: allow, class: external, spot_check: 100%}, {effect: allow, tool: shop.mail}]", []string{"clerk shop.mail"}, "rule",
		},
		"unless by one that yields": {
			"rules: [{effect: allow, class: external, spot_check: 100%}, {effect: allow, tool: shop.mail, yields: true}]", []string{"clerk shop.mail"}, "spot_check",
		},
		"those of any part of a line": {
			"rules: [{effect: allow, command: git add, spot_check: 100%}, {effect: allow, command: git push}]",
			[]string{`clerk code.Bash {"command":"git_add_a_&&_git_push"}`, `clerk code.Bash {"command":"git_push"}`}, "spot_check rule",
		},
		"none under a watch": {watched + "rules: [{effect: allow, tool: shop.edit, spot_check: 100%}]", []string{edit}, "watching"},

		"too many waiting": {
			"agents: [{name: clerk, max_waiting: 2}]",
			[]string{"clerk shop.pay {} a", "clerk shop.pay {} b", "clerk shop.pay {} c", "clerk shop.pay {} a", edit, "other shop.pay", "+25h", "clerk shop.pay {} c"},
			"money money too_many_waiting money level money money",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			assert.Equal(t, c.want, newYard(t, c.workspace).reasons(c.calls...))
		})
	}
}

func TestACallThatIsJudgedTwiceCountsOnce(t *testing.T) {
	t.Parallel()
	y := newYard(t, "settings: {max_repeats: 3}")
	for i := range 3 {
		y.apply(fmt.Sprintf("agents: [{name: other, max_steps: %d}]", 1+i)) // so the fast path's write does not stand
		assert.Equal(t, "level", y.reasons("clerk shop.edit"))
	}
	assert.Equal(t, "repeating", y.reasons("clerk shop.edit"))
}

func TestASpotCheckCannotBeDrawnAgain(t *testing.T) {
	t.Parallel()
	y := newYard(t, "agents: [{name: clerk, spot_check: 100%}]")
	held := y.call("clerk shop.edit").Held
	y.apply("agents: [{name: clerk, spot_check: 0.01%}]")
	for range 3 {
		_, err := y.gate.Cancel(t.Context(), keyOf("clerk"), held.ID)
		require.NoError(t, err)
		held = y.call("clerk shop.edit").Held
		require.NotNil(t, held)
	}
	_, err := y.gate.Always(t.Context(), theOwner, held.Item(), gate.Terms{})
	require.ErrorContains(t, err, "allow this call already")
	_, err = y.gate.Sign(t.Context(), theOwner, held.Item())
	require.NoError(t, err)
	assert.Equal(t, "signed", y.reasons("clerk shop.edit"))
}

func TestReplicasShareTheirCountsAndARestartKeepsThem(t *testing.T) {
	t.Parallel()
	y := newYard(t, "settings: {max_repeats: 12}\ncaps: [{module: stock, max_calls: 2, per: day}]")
	first, second := y.replica, y.start()
	for _, r := range []replica{first, second} {
		y.replica = r
		y.reasons(slices.Repeat([]string{"clerk shop.edit"}, 6)...)
		assert.Equal(t, "level", y.reasons("clerk stock.set"))
		require.NoError(t, r.counts.Exchange(t.Context()))
	}
	require.NoError(t, first.counts.Exchange(t.Context()))
	for i, r := range []replica{first, second, y.start()} {
		y.replica = r
		run := fmt.Sprint(" {} ", i)
		assert.Equal(t, "repeating over_cap", y.reasons("clerk shop.edit"+run, "clerk stock.set"+run))
	}
}

func TestCallersAtOnceNeverPassMaxWaiting(t *testing.T) {
	t.Parallel()
	y := newYard(t, "agents: [{name: clerk, max_waiting: 3}]")
	var callers sync.WaitGroup
	for i := range 12 {
		key := domain.Key{
			Name:   domain.KeyName(fmt.Sprint(i)),
			Person: theOwner.Person,
			Agent:  "clerk",
			Kind:   domain.KeyCalls,
		}
		_, err := y.workspace.CreateKey(t.Context(), domain.Operator, key)
		require.NoError(t, err)
	}
	for i := range 12 {
		callers.Go(func() {
			_, err := y.gate.Call(t.Context(), keyOf(fmt.Sprint(i)), gate.Call{Tool: "shop.pay"})
			assert.NoError(t, err)
		})
	}
	callers.Wait()
	waiting, err := y.gate.Queue().Count(t.Context(), theOwner)
	require.NoError(t, err)
	assert.Equal(t, 3, waiting.All)
}

func TestWithdrawingTakesOnlyTheAgentsRequestsInOnesOwnModules(t *testing.T) {
	t.Parallel()
	y := newYard(t, "settings: {}")
	y.reasons("clerk shop.pay {} a", "clerk shop.pay {} b", "clerk stock.pay", "other shop.pay")
	for _, step := range []struct {
		by   domain.Email
		want int
	}{{"near@example.com", 2}, {theOwner.Person, 1}, {theOwner.Person, 0}} {
		withdrawn, err := y.workspace.WithdrawWaiting(t.Context(), domain.Actor{Person: step.by}, "clerk")
		require.NoError(t, err)
		assert.Equal(t, step.want, withdrawn)
	}
}
