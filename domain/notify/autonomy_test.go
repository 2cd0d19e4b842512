package notify_test

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/notify"
)

// callAs makes a call of an agent's, with a key of its own, and tells of it.
func (o *office) callAs(agent domain.AgentName, call gate.Call) gate.Answer {
	o.t.Helper()
	key := domain.Key{Name: domain.KeyName(agent), Person: email("owner"), Agent: agent, Kind: domain.KeyCalls}
	if o.Workspace.Cached().Keys[key.Name].Name == "" {
		_, err := o.Workspace.CreateKey(o.t.Context(), domain.Operator, key)
		require.NoError(o.t, err)
	}
	answer, err := o.Gate.Call(o.t.Context(), domain.Actor{Person: key.Person, Key: key.Name, Via: domain.ViaAPI}, call)
	require.NoError(o.t, err)
	o.pass(0)
	return answer
}

const workers = `
modules: [{name: stock, tools: [{name: set, class: write}]}]
agents: [{name: one, level: semi, max_repeats: 2}, {name: two}]`

func TestAFloodIsSixMessagesForEachAgentOnEveryChannel(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.apply(workers + "\nsettings: {mail: {host: mail.example, from: sign@example.com}}")
	o.link(domain.ChannelSlack, "owner")
	for run := range 120 {
		o.callAs("one", gate.Call{Tool: "shop.pay", Run: strconv.Itoa(run)})
	}
	o.callAs("two", gate.Call{Tool: "shop.pay"})

	parcels := o.deliver()
	assert.ElementsMatch(t, slices.Repeat([]string{"slack owner", "mail owner@example.com"}, 6+1), addressesOf(parcels))
	burst := parcels[slices.IndexFunc(parcels, func(p notify.Parcel) bool { return p.Letter.Gathers })].Letter
	assert.Len(t, burst.Requests, 115)
	assert.Equal(t, 115, len(burst.Waiting())+burst.Unlisted)
}

func TestALoopIsOneNoticeHoweverManyRunsItTakes(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.apply(workers)
	for run := range 6 {
		o.callAs("one", gate.Call{Tool: "stock.set", Run: strconv.Itoa(run)})
	}
	notices := o.noticesOf("owner")
	require.Len(t, notices, 1)
	assert.Len(t, notices[0].Requests, 4)
}

func TestOwnersAndAdminsHearBeforeAWatchEnds(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		before time.Duration // its end
		then   string
		want   []string
	}{
		"a day before":          {before: 24 * time.Hour, want: []string{"owner", "admin"}},
		"no sooner":             {before: 25 * time.Hour},
		"not once it has ended": {before: time.Hour, then: "agents: [{name: two, watch_until: null}]"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := newOffice(t)
			until := o.clock.Now().AddDate(0, 0, 7)
			o.apply("agents: [{name: two, watch_until: " + until.Format(time.RFC3339) + "}]")
			o.pass(0)
			o.apply(c.then)
			o.pass(until.Sub(o.clock.Now()) - c.before)
			assert.Equal(t, c.want, o.told(notify.WatchEnding))
		})
	}
}

func TestThoseWhoMayTakeItBackHearOnceOfRefusedSpotChecks(t *testing.T) {
	t.Parallel()
	for change, want := range map[string][]string{
		"rules: [{effect: allow, tool: stock.set, spot_check: 100%}]": {"owner", "admin"},
		"agents: [{name: two, level: semi, spot_check: 100%}]":        {"owner", "admin", "editor"},
		"agents: [{name: two, level: assist}]":                        nil,
	} {
		t.Run(change, func(t *testing.T) {
			t.Parallel()
			o := newOffice(t)
			o.apply(workers)
			o.apply(change)
			for _, run := range []string{"a", "b"} {
				o.refuse(*o.callAs("two", gate.Call{Tool: "stock.set", Run: run}).Held)
			}
			assert.Equal(t, want, o.told(notify.FailedCheck))
		})
	}
}
