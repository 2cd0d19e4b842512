package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func inDays(days int) string { return time.Now().UTC().AddDate(0, 0, days).Format(time.DateOnly) }

func (s *site) mailTo(address string) reply {
	return s.clerk.call("shop.send_mail", fmt.Sprintf(`{"to":%q,"kind":"note"}`, address))
}

func TestFromAWatchToARuleAndBack(t *testing.T) {
	s := newSite(t)
	chat := s.inSlack("admin")
	owner, editor, admin := s.visitor("owner"), s.visitor("editor"), s.visitor("admin")
	const watchPage = "/agent/watch?name=clerk"
	admin.post(watchPage, "watch_until", inDays(7)).want(http.StatusForbidden)
	assert.Contains(t, owner.open(watchPage).submit(mainForm, "watch_until", inDays(15)).text("main"), "within 14 days")
	owner.open(watchPage).save("watch_until", inDays(7))
	assert.Contains(t, admin.open("/approvals").text("#watch"), "Only being watched: clerk")

	for n := range 6 {
		assert.Equal(t, "watching", s.mailTo(fmt.Sprintf("p%d@example.com", n)).Reason)
	}
	s.mailTo("x@example.org")
	s.clerk.hold("shop.create_refund", `{"amount":1}`)
	s.clerk.hold("shop.delete_customer", `{}`)
	assert.Len(t, s.shop.calls(), 7)
	assert.Contains(t, s.logged("message", "kind = 'verdict' AND reason = 'watching'")[0], "would have asked (level)")

	week := editor.open(watchPage)
	assert.Equal(t, "shop.send_mail: its level asks 7", strings.Join(week.all("#kinds th, #kinds td:last-child"), " "))
	var marks []string
	for _, sample := range week.Find(".sample").EachIter() {
		mark := "fine"
		if strings.Contains(sample.Text(), "example.org") {
			mark = "not fine"
		}
		marks = append(marks, sample.Find("input").AttrOr("name", ""), mark)
	}
	assert.Contains(t, week.submit("form:has(.sample)", marks...).text("main"), "6 fine, 1 not fine")
	assert.Contains(t, editor.open("/agent/record?name=clerk").text("#advice"), "6 calls prove little")

	review := admin.open("/rules/suggestions").follow("Add it with spot checks of 5%")
	assert.Contains(t, review.text("#replay"), "let through 6 calls that were marked as fine.")
	review.save("spot_check", "100%")
	assert.Contains(t, editor.open(watchPage).text("main"), "about 1 a day would be left")
	editor.open(watchPage).submit("form:has([name=end])")
	assert.Equal(t, "level", s.mailTo("y@example.org").Reason)

	explained := s.clerk.send(
		http.MethodPost,
		"/api/v1/explain",
		`{"tool":"shop.send_mail","args":{"to":"z@example.com","kind":"note"}}`,
	)
	assert.Equal(t, "allow", explained.Verdict)

	check := s.mailTo("z@example.com")
	require.Equal(t, "spot_check", check.Reason)
	s.owner.refuse(check.Request, "Not to that one").want(t, http.StatusOK)
	chat.Sees("A spot check was refused")
	assert.Contains(t, admin.open("/rules/suggestions").text("#doubts"), "1 call that was refused")
	back := admin.open("/notifications").follow("A spot check was refused").submit("main form")
	assert.Contains(t, back.text("main"), "no longer run unasked")
	assert.Empty(t, s.current().Rules)
	assert.Len(t, s.shop.calls(), 7)
	s.command("log", "verify").succeeded(t)
}

func TestATrackRecordEarnsALevel(t *testing.T) {
	s := newSite(t)
	s.apply("agents: [{name: clerk, level: assist}]")
	editor := s.visitor("editor")
	const recordPage = "/agent/record?name=clerk"
	for n := range 31 {
		s.pass(time.Minute)
		s.owner.refuse(s.clerk.hold("shop.send_mail", fmt.Sprintf(`{"n":%d}`, n)), "Wrong address").
			want(t, http.StatusOK)
		s.owner.sign(s.clerk.hold("shop.edit_product", fmt.Sprintf(`{"n":%d}`, n))).want(t, http.StatusOK)
		if n == 9 {
			assert.Contains(t, editor.open(recordPage).text("#level"), "10 calls prove little: as many as 26 in 100")
		}
	}
	assert.Contains(t, editor.open("/agent/work?name=clerk").text("main"), "31 signed, 31 refused")
	assert.NotContains(t, s.visitor("member").open("/agent/work?name=clerk").text("main"), "Wrong address")

	record := editor.open(recordPage)
	assert.Contains(t, record.text("#record"), "Wrong address (31)")
	assert.Contains(t, record.text("#record"), "Always signed")
	assert.Contains(t, record.text("#hasty"), "Owner gave 31 of 31 signatures within 3s")
	assert.Contains(t, record.text("#level"), "let through 31 calls that were signed")
	assert.Contains(t, record.text("#advice"), "Deny shop.send_mail for agent clerk")
	record.submit("#level form").confirmed()
	assert.Equal(t, "allow", s.clerk.call("shop.edit_product", `{}`).Verdict)
	s.visitor("admin").open(recordPage).follow("Add the rule").save()
	assert.Equal(t, "deny", s.mailTo("a@example.com").Verdict)
}

func TestANewStretchStartsARecordAfresh(t *testing.T) {
	s := newSite(t)
	s.answerMail()
	s.clerk.call("shop.edit_product", `{}`)
	s.apply("agents: [{name: clerk, instructions: Be brief.}]")
	s.clerk.call("shop.get_order", `{}`)
	s.clerk.call("shop.get_order", `{"act":"fail"}`)
	admin := s.visitor("admin")
	var record page
	require.Eventually(t, func() bool {
		record = admin.open("/agent/record?name=clerk")
		return strings.Contains(record.text("#totals"), "of which 1 failed")
	}, time.Minute, 100*time.Millisecond)
	assert.Contains(t, record.text("#totals"), "0 signed, 0 refused. 2 calls ran unasked")
	assert.Contains(t, record.text("main"), "Before that: 6 signed, 1 refused")
	assert.Empty(t, admin.open("/rules/suggestions").all("#suggestions li"))
}

//countersign:race
func TestALoopStopsAndAFloodIsClearedInOneAct(t *testing.T) {
	s := newSite(t)
	chat := s.inSlack("owner")
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			for range 10 {
				s.clerk.call("shop.edit_product", `{"text":"again"}`)
			}
		})
	}
	callers.Wait()
	assert.Len(t, s.shop.calls(), 50)
	chat.Sees("clerk seems to be in a loop")

	for run := range 60 {
		s.clerk.hold("shop.create_refund", `{"amount":1}`, fmt.Sprintf(`"run":"%d"`, run))
	}
	chat.Sees("55 more requests from clerk, 55 still waiting")
	assert.Len(
		t,
		s.visitor("owner").open("/notifications").all("#notices li"),
		7,
		"the loop, five refunds, and the rest",
	)

	others := s.key("member").hold("shop.send_mail", `{}`)
	halt := s.visitor("editor").open("/approvals").follow("Pause it, and withdraw all that wait")
	assert.Contains(t, halt.text("main"), "61 requests of it wait")
	halt.submit(mainForm, "withdraw", "yes")
	waiting := s.owner.list("status=pending")
	require.Len(t, waiting, 1)
	assert.Equal(t, others.ID, waiting[0].ID)
	assert.Equal(t, []string{"editor@example.com"}, s.logged("person", "event = 'withdrew'"))
	assert.Empty(t, s.logged("seq", "kind = 'decision'"))
	assert.Equal(t, "paused", s.clerk.call("shop.get_order", `{}`).Reason)
	chat.Sees("55 more requests from clerk, no longer waiting")

	s.command("resume", "--agent", "clerk").succeeded(t)
	s.clerk.hold("shop.send_mail", `{}`)
	assert.Contains(t, s.command("pause", "--agent", "clerk", "--withdraw").succeeded(t).out, "withdrawn: 1.")
	assert.Len(t, s.shop.calls(), 50)
}

func TestACapOnCallsHoldsOnEveryReplica(t *testing.T) {
	s := newSite(t)
	other := s.startReplica(time.Second)
	admin := s.visitor("admin")
	admin.open("/rules").follow("Add a cap").save("for", "agent:clerk", "max_calls", "1", "per", "month")
	assert.Equal(t, "allow", s.clerk.call("shop.edit_product", `{"n":1}`).Verdict)
	stored := s.current().CallCaps["write calls by agent clerk each month"]
	require.Eventually(t, func() bool { return other.Gate.CallsUnder(stored) == 1 }, time.Minute, 10*time.Millisecond)
	assert.Equal(t, "over_cap", s.clerk.at(other).call("shop.edit_product", `{"n":2}`).Reason)
	assert.Contains(t, admin.open("/agent/record?name=clerk").text("#call-caps"), "1 so far this month")

	exported := s.command("export").succeeded(t).out
	assert.Contains(t, exported, "max_calls: 1")
	assert.NotContains(t, s.apply(exported), "cap")
	admin.open("/rules").follow("At most 1 unasked write call").save("max_calls", "2")
	assert.Equal(t, "allow", s.clerk.call("shop.edit_product", `{"n":3}`).Verdict)
	assert.Equal(t, "over_cap", s.clerk.call("shop.edit_product", `{"n":4}`).Reason)
}

func TestAWatchKeepsTheSpotChecksOnDeleting(t *testing.T) {
	s := newSite(t)
	s.apply(fmt.Sprintf(`
agents: [{name: clerk, watch_until: %q}]
rules:
  - {effect: allow, for: "agent:clerk", tool: shop.delete_customer, spot_check: 100%%}
  - {effect: allow, for: "agent:clerk", tool: shop.send_mail, spot_check: 100%%}`, time.Now().Add(time.Hour).Format(time.RFC3339)))
	assert.Equal(t, "spot_check", s.clerk.call("shop.delete_customer", `{}`).Reason)
	assert.Equal(t, "watching", s.clerk.call("shop.send_mail", `{}`).Reason)
}

func TestSomeoneLimitedToModulesIsToldWhatTheyDoNotReach(t *testing.T) {
	s := newSite(t)
	s.apply(fmt.Sprintf(`
people: [{email: admin@example.com, modules: [local]}]
agents: [{name: clerk, watch_until: %q}]`, time.Now().Add(time.Hour).Format(time.RFC3339)))
	held := s.clerk.hold("shop.create_refund", `{"amount":1}`)
	admin := s.visitor("admin")
	record := admin.open("/agent/record?name=clerk")
	assert.Contains(t, record.text("#partial"), "Only its calls in your modules")
	assert.Empty(t, record.all("#level"))
	admin.open("/agent/watch?name=clerk").submit("form:has([name=end])").want(http.StatusOK)
	assert.Zero(t, s.current().Agents["clerk"].WatchUntil)
	halted := admin.open("/agent/pause?name=clerk").submit(mainForm, "withdraw", "yes")
	assert.Contains(t, halted.text("body"), "outside your modules still wait")
	assert.Equal(t, "pending", s.owner.get(held).Status)
}
