package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/hosted"
	"github.com/countersign/countersign/web/outbound/model/modeltest"
)

func TestATaskShowsWhatItsAgentReportedAndKeepsItsRuns(t *testing.T) {
	h := newHosting(t)
	owner := h.visitor("owner")
	task := owner.open("/tasks/new").
		save("title", h.model.Script(modeltest.Reporting(hosted.TaskBlocked, "I have no order number.")), "assignee", "clerk")
	h.until(h.latest(domain.ViaTask).ID, hosted.Stopped)
	assert.Regexp(t, "Blocked.*I have no order number", owner.open(task.path).text("main"))

	owner.open(task.path).save("title", h.model.Script(modeltest.Turn{Text: "Done: it is sent."}))
	h.until(h.latest(domain.ViaTask).ID, hosted.Done)
	assert.Contains(t, owner.open(task.path).text("#progress"), "Needs a look", "wording is no report")

	owner.open(task.path).
		save("title", h.model.Script(modeltest.Reporting(hosted.TaskDone, "Blocked-user list is cleaned up.")))
	done := h.until(h.latest(domain.ViaTask).ID, hosted.Done)
	assert.Regexp(t, "^Done", owner.open(task.path).text("#progress"))
	again := owner.open(task.path).submit(`[action$="/retry"]`).want(http.StatusOK)
	assert.NotEqual(t, done.ID, h.until(h.latest(domain.ViaTask).ID, hosted.Done).ID)
	assert.Len(t, again.all("#runs li"), 4)

	handedBack := owner.open(task.path).save("assignee", "editor@example.com", "done", unticked)
	assert.Len(t, handedBack.all("#runs li"), 4)
}

func TestAPersonsRetryAsksAgain(t *testing.T) {
	h := newHosting(t)
	mail := modeltest.Calling("shop__send_mail {}")
	id := h.run(mail, mail)
	h.owner.refuse(h.cards(1)[0], "Not yet")
	h.until(id, hosted.Stopped)
	h.visitor("owner").open(id.Path()).submit(`[action$="/retry"]`).want(http.StatusOK)
	h.owner.sign(h.cards(1)[0]).want(t, http.StatusOK)
	h.until(id, hosted.Done)
	assert.Len(t, h.shop.calls(), 1)
}

func TestAConversationIsItsPersons(t *testing.T) {
	h := newHosting(t)
	h.apply("agents: [{name: clerk, hands_to: [helper]}]")
	v, level := h.visitor("owner"), func(p page) string { return p.Find("[name=level][checked]").AttrOr("value", "") }
	v.open("/chat").save("agent", "Assistant", "level", "auto", "prompt", "Hello")
	assert.Equal(t, "auto", level(v.open("/chat")))
	v.post("/sign-out")
	v.open(h.passwordLink("admin")).submit("form", "password", password)
	assert.Equal(t, "approval", level(v.open("/chat")))

	chat := v.open("/chat").
		save("agent", "clerk", "prompt", h.model.Script(modeltest.Calling("shop__get_order {}"), modeltest.Calling(handTo("helper", h.model.Script(modeltest.Calling("shop__send_mail {}"))))))
	h.cards(1)
	stopped := v.open(chat.path).submit(`[action$="/stop"]`)
	assert.Contains(t, stopped.text("main"), "Stopped")
	assert.NotContains(t, stopped.text("main"), "Refused")

	h.visitor("owner").post(chat.path + "/remove").want(http.StatusNotFound)
	stopped.follow("Delete…").submit("main form").want(http.StatusOK)
	v.open(chat.path).want(http.StatusNotFound)
	assert.Contains(t, v.open("/log").text(".log"), "shop.get_order")
	assert.Contains(t, v.open("/approvals/archive").text("main"), "send mail")
}

func TestAWideTableScrollsOnAPhone(t *testing.T) {
	h := newHosting(t)
	row := func(cell string) string { return strings.Repeat("|"+cell, 12) + "|" }
	table := row(" heading ") + "\n" + row("---") + "\n" + row(" something ")
	id := h.until(h.run(modeltest.Turn{Text: table}), hosted.Done).ID
	b := h.browser("owner")
	b.do(chromedp.EmulateViewport(360, 740))
	b.open(h.url + id.Path())
	assert.True(
		t,
		evaluate[bool](b, `(table => table.scrollWidth > table.clientWidth)(document.querySelector("table"))`),
	)
	b.audit()
}

func TestARemovedAgentsTasksStayDone(t *testing.T) {
	h := newHosting(t)
	owner := h.visitor("owner")
	task := owner.open("/tasks/new").
		save("title", h.model.Script(modeltest.Calling("shop__get_order {}"), modeltest.Reporting(hosted.TaskDone, "It is on its way.")), "assignee", "clerk")
	h.until(h.latest(domain.ViaTask).ID, hosted.Done)
	figures := func() string { return owner.open("/agent/work?name=clerk").want(http.StatusOK).text("main") }
	used := figures()

	owner.open("/agent/remove?name=clerk").save()
	assert.Regexp(t, "Done.*It is on its way", owner.open(task.path).text("main"))
	h.apply("agents: [{name: clerk}, {name: fresh}]")
	assert.NotEqual(t, used, figures())
	assert.Equal(t, strings.ReplaceAll(owner.open("/agent/work?name=fresh").text("main"), "fresh", "clerk"), figures())
}
