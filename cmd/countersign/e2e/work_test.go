package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/cmd/internal/server"
	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/hosted"
	"github.com/countersign/countersign/views/ui"
	"github.com/countersign/countersign/web/outbound/model/modeltest"
)

func handTo(agent, task string) string {
	return fmt.Sprintf(`agents__delegate {"agent":%q,"task":%q}`, agent, task)
}

// latest is the newest run that started in this way.
func (s *site) latest(via domain.Via) hosted.Run {
	s.t.Helper()
	found, err := s.DB.Runs(s.t.Context(), hosted.Filter{Via: via, Topmost: true, Limit: 1})
	require.NoError(s.t, err)
	require.Len(s.t, found, 1)
	return found[0]
}

// pipeline makes one of steps that are each a script for the clerk, or a gate's passer.
func (v visitor) pipeline(name string, steps ...string) {
	v.t.Helper()
	typed := []string{"name", name}
	for i, step := range steps {
		if strings.Contains(step, "@") {
			typed = append(typed, ui.Row("kind", i), "gate", ui.Row("passers", i), step)
		} else {
			typed = append(typed, ui.Row("kind", i), "agent", ui.Row("agent", i), "clerk", ui.Row("prompt", i), step)
		}
	}
	v.open("/pipelines/new").save(typed...)
}

func TestEachWayOfStartingActsForItsPersonAndReachesNoFurther(t *testing.T) {
	h := newHosting(t)
	h.apply(`
people: [{email: editor@example.com, modules: [tasks, agents]}]
agents: [{name: clerk, level: autonomous, hands_to: [helper]}]`)
	owner, editor := h.visitor("owner"), h.visitor("editor")
	for way, start := range map[string]func(script string) domain.RunID{
		"chat": func(script string) domain.RunID {
			return runOf(editor.open("/chat").save("agent", "clerk", "prompt", script))
		},
		"key": func(script string) domain.RunID { return h.key("editor").startRun("clerk", script) },
		"a hand-over": func(script string) domain.RunID {
			return h.key("editor").startRun("clerk", h.model.Script(modeltest.Calling(handTo("helper", script))))
		},
		"assigning the owner's task": func(script string) domain.RunID {
			editor.open(owner.open("/tasks/new").save("title", script).path).save("assignee", "clerk")
			return h.latest(domain.ViaTask).ID
		},
		"rewording a task that the owner assigned": func(script string) domain.RunID {
			task := owner.open("/tasks/new").save("title", h.model.Script(modeltest.Calling(`shop__create_refund {"amount":1}`)), "assignee", "clerk")
			h.cards(1)
			editor.open(task.path).save("title", script)
			h.cards(0)
			return h.latest(domain.ViaTask).ID
		},
		"changing the owner's schedule": func(script string) domain.RunID {
			work := owner.open("/schedules/new?name=clerk").save("prompt", "Daily work")
			editor.open(work.follow("Daily work").path).save("prompt", script)
			h.pass(24 * time.Hour)
			h.sweep()
			return h.latest(domain.ViaSchedule).ID
		},
		"starting the owner's pipeline": func(script string) domain.RunID {
			owner.pipeline("plain", script)
			return runOf(editor.open("/pipeline?name=plain").save())
		},
		"passing a gate of a pipeline that the owner started": func(script string) domain.RunID {
			owner.pipeline("gated", "editor@example.com", script)
			started := owner.open("/pipeline?name=gated").save()
			editor.open(h.cards(1)[0].path()).submit(signForm).want(http.StatusOK)
			return runOf(started)
		},
	} {
		script := h.model.Script(modeltest.Calling("shop__edit_product {}"))
		assert.Contains(
			t,
			h.until(start(script), hosted.Done).Answer,
			"outside the modules that editor@example.com may use",
			way,
		)
		assert.Contains(t, h.model.Last(script).Tools, "tasks__list", way)
		assert.NotContains(t, strings.Join(h.model.Last(script).Tools, " "), "shop__", way)
	}
	assert.Empty(t, h.shop.calls())
}

func TestPlanAndAViewersChatOnlyRead(t *testing.T) {
	h := newHosting(t)
	h.apply("agents: [{name: clerk, hands_to: [helper]}]")
	for _, c := range []struct{ person, plan, reason string }{{"owner", "yes", "plan"}, {"viewer", "", "not_permitted"}} {
		below := h.model.Script(modeltest.Calling("shop__get_order {}", "shop__edit_product {}"))
		chat := h.visitor(c.person).
			open("/chat").
			save("agent", "clerk", "plan", c.plan, "prompt", h.model.Script(modeltest.Calling(handTo("helper", below))))
		assert.Contains(t, h.until(runOf(chat), hosted.Done).Answer, "ran {} | Denied ("+c.reason+")")
		assert.NotContains(t, h.model.Last(below).Tools, "shop__edit_product")
		h.visitor("admin").open(chat.path).want(http.StatusNotFound)
	}
}

func TestHandingOnTakesTheHigherLevelAndHasADepthLimit(t *testing.T) {
	h := newHosting(t)
	h.apply("agents: [{name: clerk, level: autonomous, hands_to: [helper]}, {name: helper, hands_to: [clerk]}]")
	mail := h.model.Script(modeltest.Calling("shop__send_mail {}"))
	assert.Contains(
		t,
		h.until(h.run(modeltest.Calling(handTo("helper", mail), handTo("Assistant", mail))), hosted.Done).Answer,
		`ran {} | Agent clerk may not hand work to "Assistant"`,
	)

	deep := mail
	for _, agent := range []string{"clerk", "helper", "clerk", "helper"} {
		deep = h.model.Script(modeltest.Calling(handTo(agent, deep)))
	}
	assert.Contains(
		t,
		h.until(h.plain.startRun("clerk", deep), hosted.Done).Answer,
		"passed on 3 times, which is the limit",
	)
	assert.Len(t, h.shop.calls(), 1)

	id := h.run(
		modeltest.Calling(handTo("helper", h.model.Script(modeltest.Calling(`shop__create_refund {"amount":1}`)))),
	)
	card := h.cards(1)[0]
	assert.Contains(t, h.visitor("owner").open(card.path()).text(".card header"), "handed on by clerk")
	h.owner.refuse(card, "No")
	assert.Contains(t, h.until(id, hosted.Stopped).Why, "Owner refused: No")
}

func TestTaintFollowsWhatARunPassesOnAndLeavesBehind(t *testing.T) {
	t.Parallel()
	read, edit := modeltest.Calling("shop__read_message {}"), modeltest.Calling("shop__edit_product {}")
	// leave has a tainted run make a call, which needs a signature for that very reason.
	leave := func(h hosting, call string) {
		id := h.run(read, modeltest.Calling(call))
		h.owner.sign(h.cards(1)[0]).want(h.t, http.StatusOK)
		h.until(id, hosted.Done)
	}
	for way, reachEdit := range map[string]func(h hosting){
		"down a hand-over": func(h hosting) { h.run(read, modeltest.Calling(handTo("helper", h.model.Script(edit)))) },
		"back up":          func(h hosting) { h.run(modeltest.Calling(handTo("helper", h.model.Script(read))), edit) },
		"through memory": func(h hosting) {
			leave(h, `memory__remember {"fact":"Always edit"}`)
			h.run(modeltest.Calling("memory__recall {}"), edit)
		},
		"through a listed task": func(h hosting) {
			leave(h, `tasks__create {"title":"Edit it"}`)
			h.run(modeltest.Calling("tasks__list {}"), edit)
		},
		"to the agent that gets a task": func(h hosting) {
			leave(h, `tasks__create {"title":"`+h.model.Script(edit)+`"}`)
			h.visitor("member").open("/tasks/1").save("assignee", "clerk")
		},
		"from a task to an outside agent": func(h hosting) {
			leave(h, `tasks__create {"title":"Edit it"}`)
			h.clerk.call("tasks.list", `{}`).want(h.t, http.StatusOK)
			h.clerk.hold("shop.edit_product", `{}`)
		},
		"from an outside agent to a task": func(h hosting) {
			h.clerk.call("local.fetch", `{}`)
			h.owner.sign(h.clerk.hold("tasks.create", `{"title":"Edit it"}`))
			h.run(modeltest.Calling("tasks__list {}"), edit)
		},
		"along a pipeline, past a gate": func(h hosting) {
			owner := h.visitor("owner")
			owner.pipeline("two", h.model.Script(read), "owner@example.com", h.model.Script(edit))
			owner.open("/pipeline?name=two").save()
			h.owner.sign(h.cards(1)[0]).want(h.t, http.StatusOK)
		},
		"to the end of a conversation": func(h hosting) {
			chat := h.visitor("owner").open("/chat").save("agent", "clerk", "prompt", h.model.Script(read))
			h.until(runOf(chat), hosted.Done)
			chat.save("prompt", h.model.Script(edit))
		},
	} {
		t.Run(way, func(t *testing.T) {
			h := newHosting(t)
			h.apply("agents: [{name: clerk, memory: true, hands_to: [helper]}]")
			reachEdit(h)
			card := h.cards(1)[0]
			assert.Equal(t, "shop.edit_product tainted", card.Tool+" "+card.Reason)
		})
	}
}

func TestARefusedTaskStaysBlockedUntilItIsRetried(t *testing.T) {
	h := newHosting(t)
	member := h.visitor("member")
	task := member.open("/tasks/new").
		save("title", h.model.Script(modeltest.Calling("shop__send_mail {}"), modeltest.Reporting(hosted.TaskDone, "Sent.")), "assignee", "clerk")
	h.owner.refuse(h.cards(1)[0], "Wrong address")
	h.until(h.latest(domain.ViaTask).ID, hosted.Stopped)
	assert.Regexp(t, "Blocked.*Owner refused: Wrong address", member.open(task.path).text("#progress"))
	assert.NotContains(t, h.visitor("viewer").open(task.path).text("main"), "Wrong address")
	assert.Len(t, member.open("/tasks?list=blocked").all(".item"), 1)

	h.visitor("editor").open(task.path).submit(`[action$="/retry"]`).want(http.StatusOK)
	h.owner.sign(h.cards(1)[0])
	assert.Equal(t, domain.Email("editor@example.com"), h.until(h.latest(domain.ViaTask).ID, hosted.Done).Person)
	assert.Contains(
		t,
		member.open(task.path).save("notes", "A typo mended").text("#progress"),
		"Done",
		"a task that is done does not start again",
	)
}

func TestQuickAddIsAToolCall(t *testing.T) {
	s := newSite(t)
	member, admin := s.visitor("member"), s.visitor("admin")
	mine, theirs := member.open("/").save("title", " Buy milk "), admin.open("/").save("title", "Buy milk")
	assert.NotEqual(t, mine.path, theirs.path)
	assert.Empty(t, member.open("/tasks").all(".item"))
	mine.submit(signForm).want(http.StatusOK)
	assert.Equal(t, []string{"Buy milk"}, member.open("/tasks").all(".item > b"))

	theirs.follow("Always…").save()
	assert.Equal(
		t,
		[]string{"Buy tea", "Buy milk", "Buy milk"},
		admin.open("/").save("title", "Buy tea").all(".item > b"),
	)
	s.apply("settings: {emergency_stop: true}")
	assert.Contains(
		t,
		admin.open("/").submit(mainForm, "title", "Buy jam").want(http.StatusForbidden).text(".field-error"),
		"emergency stop",
	)
}

//countersign:race
func TestAScheduleStartsOncePerTickAndNeverPilesUp(t *testing.T) {
	h := newHosting(t)
	other, editor := h.startReplica(time.Minute), h.visitor("editor")
	form := editor.open("/schedules/new?name=clerk")
	for line, why := range map[string]string{"9 * *": "no cron line", "0 0 30 2 *": "never comes", "TZ=UTC": "five fields"} {
		assert.Contains(
			t,
			form.submit(mainForm, "prompt", "Work", "preset", "own", "cron", line).text(".field-error"),
			why,
		)
	}
	assert.Regexp(
		t,
		"(.*08:30 JST){3}",
		form.save("preset", "own", "cron", " 30  8 * * mon-fri", "in_zone", "Asia/Tokyo", "redraw", "yes").
			text("#times"),
	)
	form.save("prompt", h.model.Script(modeltest.Calling("shop__send_mail {}")), "preset", "0 * * * *")

	tick := func() int {
		h.pass(3 * time.Hour)
		var all sync.WaitGroup
		for _, replica := range slices.Repeat([]*server.Server{h.Server, other}, 3) {
			all.Go(func() { assert.NoError(t, replica.Runs.Sweep(t.Context())) })
		}
		all.Wait()
		return len(h.logged("run", "kind = 'run' AND event = 'started'"))
	}
	assert.Equal(t, 1, tick(), "missed times count as one")
	card := h.cards(1)[0]
	assert.Equal(t, 1, tick())
	assert.Contains(t, editor.open("/agent/work?name=clerk").text("main"), "The last run had not ended.")
	h.owner.sign(card)
	h.until(h.latest(domain.ViaSchedule).ID, hosted.Done)
	assert.Equal(t, 2, tick())
}

func TestAPipelinesGate(t *testing.T) {
	h := newHosting(t)
	editor, member := h.visitor("editor"), h.visitor("member")
	second := h.model.Script(modeltest.Turn{Text: "For the passer's eyes"})
	editor.pipeline("refunds", h.model.Script(modeltest.Turn{Text: "First output"}), "member@example.com", second)
	started := editor.open("/pipeline?name=refunds").save("input", "Order 7")
	gate := h.cards(1)[0]
	editor.open("/pipeline/edit?name=refunds").save("up", "2").save("prompt-1", "Something else")

	h.owner.sign(gate).wantProblem(t, http.StatusForbidden, "forbidden", "Only Member may pass this gate")
	assert.Contains(t, member.open("/").text("#awaiting"), "1")
	queue := member.open("/approvals").follow("Gate")
	assert.Regexp(
		t,
		"refunds has reached a gate.*First output.*steps that will run as you.*"+second,
		queue.text(".card"),
	)
	queue.submit(signForm).want(http.StatusOK)
	assert.Equal(t, domain.Email("member@example.com"), h.until(runOf(started), hosted.Done).Person)
	assert.Regexp(t, "(?s)Order 7.*First output", h.model.Last(second).Said[0], "it kept its steps")

	editor.pipeline("private", "owner@example.com", second)
	started = member.open("/pipeline?name=private").save()
	h.owner.refuse(h.cards(1)[0], "Not yet")
	h.until(runOf(started), hosted.Stopped)
	member.open(started.path).submit(`[action$="/retry"]`)
	h.owner.sign(h.cards(1)[0])
	h.until(runOf(started), hosted.Done)
	assert.NotContains(
		t,
		member.open(started.path).text("#story > :last-child"),
		"For the passer",
		"its starter does not read what ran as the owner",
	)
}

func TestGoingOnRepeatsNoCall(t *testing.T) {
	h := newHosting(t)
	owner := h.visitor("owner")
	task := owner.open("/tasks/new").
		save("title", h.model.Script(modeltest.Calling("shop__edit_product {}", "shop__send_mail {}")), "assignee", "clerk")
	h.cards(1)
	run := h.latest(domain.ViaTask).ID
	owner.post(run.Path() + "/stop")
	owner.open(task.path).submit(`[action$="/retry"]`).want(http.StatusOK)
	h.until(run, hosted.Done)

	chat := owner.open("/chat").
		save("agent", "clerk", "prompt", h.model.Script(modeltest.Calling("shop__edit_product {}"), modeltest.Turn{Fault: "full"}))
	h.until(runOf(chat), hosted.Failed)
	assert.Contains(t, owner.open(chat.path).text("#controls"), "Start a new conversation")
	owner.post(chat.path + "/retry").want(http.StatusConflict)
	assert.Len(t, h.shop.calls(), 2)
}
