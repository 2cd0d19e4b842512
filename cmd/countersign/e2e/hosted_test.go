package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/cmd/internal/server"
	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/hosted"
	"github.com/countersign/countersign/web/outbound/model/modeltest"
)

// hosting is a site whose agents have a model.
type hosting struct {
	*site
	model *modeltest.Provider
	plain client // the owner's
}

var modelAPIs = []string{"anthropic", "openai", "openai-compatible"}

func host(s *site, api string) hosting {
	h := hosting{s, modeltest.NewProvider(s.t), s.key("owner")}
	s.apply(fmt.Sprintf(`
models: [{name: stand-in, api: %s, url: "%s/v1", key: %s}]
agents:
  - {name: clerk, connection: stand-in, model: small, instructions: Be brief., task_work: true}
  - {name: helper, connection: stand-in, model: small, task_work: true}
  - {name: Assistant, connection: stand-in, model: small}`, api, h.model.URL, modeltest.ModelKey))
	return h
}

func newHosting(t *testing.T) hosting { return host(newSite(t), "openai-compatible") }

func withEachAPI(t *testing.T, test func(t *testing.T, h hosting)) {
	t.Parallel()
	for _, api := range modelAPIs {
		t.Run(api, func(t *testing.T) { test(t, host(newSite(t), api)) })
	}
}

func (c client) startRun(agent, prompt string) domain.RunID {
	c.t.Helper()
	var started struct{ ID domain.RunID }
	answer := c.send(http.MethodPost, "/api/v1/runs", fmt.Sprintf(`{"agent":%q,"prompt":%q}`, agent, prompt)).
		want(c.t, http.StatusCreated)
	require.NoError(c.t, json.Unmarshal([]byte(answer.body), &started))
	return started.ID
}

// run starts the clerk on a script, for the owner.
func (h hosting) run(turns ...modeltest.Turn) domain.RunID {
	h.t.Helper()
	return h.plain.startRun("clerk", h.model.Script(turns...))
}

func runOf(p page) domain.RunID { return domain.RunID(strings.TrimPrefix(p.path, "/runs/")) }

// until waits for a run to have a status. It fails if the run ends in another way.
func (s *site) until(id domain.RunID, status hosted.Status) hosted.Run {
	s.t.Helper()
	changed, stop := s.Watcher.Watch(id.Topic())
	defer stop()
	for giveUp := time.After(2 * time.Minute); ; {
		run, err := s.DB.Run(s.t.Context(), id)
		require.NoError(s.t, err)
		if run.Status == status {
			return run
		}
		require.True(s.t, run.Status.Open(), "the run is %s, not %s: %s%s", run.Status, status, run.Why, run.Answer)
		select {
		case <-changed:
		case <-giveUp:
			require.FailNow(s.t, "the run stays "+string(run.Status))
		}
	}
}

// cards waits until so many requests are pending, and gives them oldest first.
func (s *site) cards(count int) []request {
	s.t.Helper()
	changed, stop := s.Watcher.Watch(domain.TopicRequests)
	defer stop()
	for giveUp := time.After(2 * time.Minute); ; {
		if pending := s.owner.list("status=pending"); len(pending) == count {
			slices.Reverse(pending)
			return pending
		}
		select {
		case <-changed:
		case <-giveUp:
			require.FailNow(s.t, "the requests do not come", "%v", s.owner.list("status=pending"))
		}
	}
}

func (s *site) sweep() {
	s.t.Helper()
	require.NoError(s.t, errors.Join(s.Gate.Sweep(s.t.Context()), s.Runs.Sweep(s.t.Context())))
}

func TestARunPausesForASignatureAndCarriesOn(t *testing.T) {
	withEachAPI(t, func(t *testing.T, h hosting) {
		h.shop.offer("look.up/thing", "", `{"type":"object"}`)
		const refund = `{"id":9007199254740993,"amount":1.10}`
		script := h.model.Script(
			modeltest.Calling(`shop__get_order {"n":1}`),
			modeltest.Turn{Calls: []string{"shop__create_refund " + refund}},
		)
		id := h.plain.startRun("clerk", script)
		h.until(id, hosted.Waiting)
		assert.Contains(t, h.plain.send(http.MethodGet, "/api/v1/runs/"+string(id), "").body, `"status":"waiting"`)
		first := h.model.Last(script)

		h.apply("agents: [{name: clerk, instructions: Be wordy., forbidden: [shop.send_mail]}]")
		h.owner.sign(h.cards(1)[0]).want(t, http.StatusOK)
		run := h.until(id, hosted.Done)
		assert.Equal(t, `Results: ran {"n":1} | ran `+refund, run.Answer)
		assert.Equal(t, []string{`get_order {"n":1}`, "create_refund " + refund}, h.shop.calls())
		assert.Equal(t, hosted.Budget{Steps: 3, Tokens: 300}, run.Used)
		assert.Contains(t, first.System, "Be brief.")
		assert.Equal(t, first.System, h.model.Last(script).System)
		assert.Equal(t, first.Tools, h.model.Last(script).Tools)
		assert.NotContains(t, first.Tools, "local__shell", "nobody here could run it")
	})
}

func TestThreeCallsInATurnEachGetTheirOwnAnswer(t *testing.T) {
	withEachAPI(t, func(t *testing.T, h hosting) {
		for _, carriesOn := range []bool{true, false} {
			h.apply(fmt.Sprintf("agents: [{name: clerk, carries_on: %t}]", carriesOn))
			script := h.model.Script(
				modeltest.Calling(`shop__send_mail {"n":1}`, `shop__send_mail {"n":2}`, `shop__send_mail {"n":3}`),
			)
			chat := h.visitor("owner").open("/chat").save("agent", "clerk", "prompt", script)
			cards := h.cards(3)
			h.owner.sign(cards[2]).want(t, http.StatusOK)
			h.owner.refuse(cards[0], "Not that one").want(t, http.StatusOK)
			h.owner.sign(cards[1]).want(t, http.StatusOK)
			if !carriesOn {
				assert.Equal(t, "Owner refused: Not that one", h.until(runOf(chat), hosted.Stopped).Why)
				chat.save("prompt", "Sum it up")
			}
			h.until(runOf(chat), hosted.Done)
			assert.Equal(
				t,
				[]string{"Owner refused: Not that one", `ran {"n":2}`, `ran {"n":3}`},
				h.model.Last(script).Results,
			)
		}
	})
}

func TestAnAgentTellsARefusalFromAnExpiry(t *testing.T) {
	h := newHosting(t)
	script := h.model.Script(modeltest.Calling(`shop__send_mail {"n":1}`, `shop__send_mail {"n":2}`))
	chat := h.visitor("owner").open("/chat").save("agent", "clerk", "prompt", script)
	h.owner.refuse(h.cards(2)[0], "No")
	h.pass(25 * time.Hour)
	h.sweep()
	assert.Contains(t, h.until(runOf(chat), hosted.Cancelled).Why, "expired")
	chat.save("prompt", "What happened?")
	assert.Equal(
		t,
		"Results: Owner refused: No | The request expired. Nobody decided in time. Nothing ran.",
		h.until(runOf(chat), hosted.Done).Answer,
	)
	assert.Empty(t, h.shop.calls())
}

func TestAHostedAgentThatNagsGetsTheSameRefusal(t *testing.T) {
	h := newHosting(t)
	h.apply("agents: [{name: clerk, carries_on: true}]")
	id := h.run(slices.Repeat([]modeltest.Turn{modeltest.Calling(`shop__send_mail {}`)}, 21)...)
	h.owner.refuse(h.cards(1)[0], "No")
	assert.Equal(t, 21, strings.Count(h.until(id, hosted.Done).Answer, "Owner refused: No"))
	assert.Len(t, h.owner.list(""), 1)
}

func TestASignedCallIsNotAskedAgainUnlessItIsMoneyOrTheRunIsTainted(t *testing.T) {
	h := newHosting(t)
	mail := modeltest.Calling(`shop__send_mail {"a":1,"b":2}`)
	refund := modeltest.Calling(`shop__create_refund {"amount":1}`)
	id := h.run(
		mail,
		modeltest.Calling(`shop__send_mail {"b":2, "a":1}`),
		refund,
		refund,
		modeltest.Calling(`shop__read_message {}`),
		mail,
		mail,
	)
	for _, reason := range []string{"level", "money", "money", "tainted"} {
		card := h.cards(1)[0]
		assert.Equal(t, reason, card.Reason)
		h.owner.sign(card).want(t, http.StatusOK)
	}
	h.until(id, hosted.Done)
	assert.Len(t, h.logged("tool", "kind = 'verdict' AND reason = 'remembered'"), 2)
	assert.Len(t, h.shop.calls(), 7)
}

func TestAModelsTroubleEndsInAStateThatCanBeRetried(t *testing.T) {
	withEachAPI(t, func(t *testing.T, h hosting) {
		owner := h.visitor("owner")
		for fault, why := range map[string]string{
			"no such model": "404 Not Found. There is no such model", "cut off": "the most that it may write", "break off": "broke off", "full": "context is full",
		} {
			before := len(h.shop.calls())
			id := h.run(
				modeltest.Calling(`shop__edit_product {"n":1}`),
				modeltest.Turn{Text: "Next.", Calls: []string{`shop__edit_product {"n":2}`}, Fault: fault},
			)
			assert.Contains(t, h.until(id, hosted.Failed).Why, why)
			assert.Len(t, h.shop.calls(), before+1, "nothing of a turn that went wrong runs")
			retried := runOf(owner.open(id.Path()).submit(`[action$="/retry"]`).want(http.StatusOK))
			assert.Equal(t, `Results: ran {"n":1} | ran {"n":2}`, h.until(retried, hosted.Done).Answer)
			assert.Equal(t, fault == "full", retried != id, "only a full context starts over")
		}
		h.until(h.run(modeltest.Turn{Text: "At the second try.", Fault: "overloaded"}), hosted.Done)

		broken := modeltest.Calling(`shop__edit_product {"n":`)
		before, id := len(h.shop.calls()), h.run(broken, broken, broken)
		assert.Contains(t, h.until(id, hosted.Failed).Why, "no JSON, 3 times in a row")
		owner.open(id.Path()).submit(`[action$="/retry"]`).want(http.StatusOK)
		assert.Contains(t, h.until(id, hosted.Done).Answer, "The call has not run")
		assert.Len(t, h.shop.calls(), before)
	})
}

func TestARunStopsAtItsLimitsAndSaysWhatItUsed(t *testing.T) {
	h := newHosting(t)
	owner := h.visitor("owner")
	look := modeltest.Calling(`shop__get_order {}`)
	for limits, why := range map[string]string{"max_steps: 2, max_tokens: 1000": "limit of 2 steps", "max_steps: 9, max_tokens: 150": "limit of 150 tokens"} {
		h.apply("agents: [{name: clerk, " + limits + "}]")
		id := h.run(look, look, look)
		assert.Contains(t, h.until(id, hosted.Failed).Why, why)
		page := owner.open(id.Path())
		assert.Regexp(t, `2 of \d+ steps · 200 of \d+ tokens`, page.text("#meter"))
		page.submit(`[action$="/retry"]`)
		h.until(id, hosted.Done)
	}
}

//countersign:race
func TestStopCancelsWaitingCardsAllTheWayDown(t *testing.T) {
	h := newHosting(t)
	h.apply("agents: [{name: clerk, hands_to: [helper]}]")
	below := h.model.Script(modeltest.Calling(`shop__send_mail {"n":2}`))
	chat := h.visitor("owner").
		open("/chat").
		save("agent", "clerk", "prompt", h.model.Script(modeltest.Calling(`shop__send_mail {"n":1}`, handTo("helper", below))))
	cards := h.cards(2)
	page := chat.visitor.open(chat.path)
	assert.Len(t, page.all(".card .actions"), 2, "both are decided in the conversation")
	assert.Contains(t, page.submit(`[action$="/stop"]`).text("#controls"), "Owner stopped it.")
	for _, card := range cards {
		h.owner.sign(card).wantProblem(t, http.StatusConflict, "already_decided", "Its run was stopped")
	}
	assert.Empty(t, h.shop.calls())

	chat.save(
		"prompt",
		h.model.Script(modeltest.Turn{Text: "Half an answer", Calls: []string{"shop__edit_product {}"}, Fault: "hang"}),
	)
	<-h.model.Hanging
	chat.visitor.post(chat.path + "/stop").want(http.StatusOK)
	chat.save("prompt", h.model.Script())
	assert.Contains(t, h.until(runOf(chat), hosted.Done).Answer, "cancelled")
	assert.Empty(t, h.shop.calls())
}

//countersign:race
func TestAKilledServersRunRepeatsNoCall(t *testing.T) {
	t.Parallel()
	const hang = ` {"act":"hang"}`
	for name, c := range map[string]struct {
		step     modeltest.Turn
		killWhen func(h hosting)
		want     string
	}{
		"while the model writes":       {modeltest.Turn{Text: "Hm.", Calls: []string{"shop__edit_product {}"}, Fault: "hang"}, func(h hosting) { <-h.model.Hanging }, "ran {}"},
		"while an allowed call is out": {modeltest.Calling("shop__edit_product"+hang, "shop__edit_product"+hang), func(h hosting) { <-h.shop.hanging }, "may or may not have run"},
		"while it is paused":           {modeltest.Calling("shop__send_mail {}"), func(h hosting) { h.heldOnce() }, "ran {}"},
		"while a signed call is out": {modeltest.Calling("shop__send_mail" + hang), func(h hosting) {
			card := h.heldOnce()
			go func() {
				_, _ = h.owner.try(http.MethodPost, "/api/v1/requests/"+card.ID+"/sign", fmt.Sprintf(`{"digest":%q}`, card.Digest))
			}()
			<-h.shop.hanging
		}, "may or may not have run"},
	} {
		t.Run(name, func(t *testing.T) {
			h := host(newDeployment(t), "anthropic")
			doomed := startCountersign(t, append([]string{"serve", "--addr", "127.0.0.1:0"}, h.storageArgs()...)...)
			h.url, _, _ = strings.Cut(doomed.readLine(t), "/welcome/")
			h.owner.url = new(h.url)
			id := h.run(modeltest.Calling(`shop__edit_product {"n":1}`), c.step)
			c.killWhen(h)
			doomed.end(syscall.SIGKILL)

			h.pass(time.Minute)
			h.Server = h.startReplica(time.Minute)
			h.sweep()
			for _, card := range h.owner.at(h.Server).list("status=pending") {
				h.owner.at(h.Server).sign(card).want(t, http.StatusOK)
			}
			assert.Contains(t, h.until(id, hosted.Done).Answer, c.want)
			assert.Len(t, h.shop.calls(), 2)
		})
	}
}

// heldOnce waits for a request on a server in another process.
func (h hosting) heldOnce() request {
	watcher, err := h.database.Open(h.t).Listen()
	require.NoError(h.t, err)
	defer func() { assert.NoError(h.t, watcher.Close()) }()
	return (&site{t: h.t, owner: h.owner, Server: &server.Server{Watcher: watcher}}).cards(1)[0]
}

//countersign:race
func TestManyWorkersTakeEachStepOnce(t *testing.T) {
	h := newHosting(t)
	other := h.startReplica(time.Minute)
	id := h.run(
		modeltest.Calling(`shop__edit_product {"n":1}`),
		modeltest.Calling("shop__send_mail {}"),
		modeltest.Calling(`shop__edit_product {"n":2}`),
	)
	card := h.cards(1)[0]
	var all sync.WaitGroup
	for _, replica := range slices.Repeat([]*server.Server{h.Server, other}, 3) {
		all.Go(func() {
			h.owner.at(replica).sign(card)
			assert.NoError(t, replica.Runs.Advance(t.Context(), id))
		})
	}
	all.Wait()
	assert.Equal(t, 4, h.until(id, hosted.Done).Used.Steps)
	assert.Len(t, h.shop.calls(), 3)
}

func TestAThousandPausedRunsHoldNothing(t *testing.T) {
	h := host(newDeployment(t), "openai-compatible")
	h.apply("{skills: [{name: mail, tools: [shop.send_mail]}], agents: [{name: clerk, skills: [mail]}]}")
	// Every goroutine that the server starts inherits the label.
	pprof.Do(
		t.Context(),
		pprof.Labels("server", t.Name()),
		func(context.Context) { h.Server = h.startReplica(time.Minute) },
	)
	h.url = h.PublicURL.String()
	script := h.model.Script(modeltest.Calling("shop__send_mail {}"))
	var ids []domain.RunID
	for range 1000 {
		ids = append(ids, h.plain.startRun("clerk", script))
	}
	for _, id := range ids {
		h.until(id, hosted.Waiting)
	}

	var profile strings.Builder
	require.NoError(t, pprof.Lookup("goroutine").WriteTo(&profile, 1))
	var goroutines, busy int
	for _, group := range regexp.MustCompile(`(?m)^(\d+) @.*\n# labels: .*`+t.Name()).FindAllStringSubmatch(profile.String(), -1) {
		count, _ := strconv.Atoi(group[1])
		goroutines += count
	}
	t.Log("goroutines:", goroutines)
	assert.True(t, goroutines > 0 && goroutines < 200, "%d goroutines", goroutines)
	require.NoError(t, h.database.SQL(t).QueryRowContext(t.Context(),
		`SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND state <> 'idle'`).Scan(&busy))
	assert.Less(t, busy, 10, "connections in use")

	h.owner.sign(h.owner.list("limit=1")[0]).want(t, http.StatusOK)
	assert.Len(t, h.shop.calls(), 1)
}

func TestOnlyAPlainKeyStartsARunAndOnlyItReadsIt(t *testing.T) {
	h := newHosting(t)
	start := func(c client, body string) reply { return c.send(http.MethodPost, "/api/v1/runs", body) }
	start(h.clerk, `{"agent":"helper","prompt":"Hi"}`).wantProblem(t, http.StatusForbidden, "forbidden", "plain key")
	start(h.plain, `{"agent":"nobody","prompt":"Hi"}`).wantProblem(t, http.StatusNotFound, "not_found", "no agent")
	start(h.plain, `{"agent":"clerk","prompt":" "}`).wantProblem(t, http.StatusBadRequest, "invalid", "Say what")
	once := h.plain.with("Idempotency-Key", "a")
	firstAnswer := once.startRun("clerk", "Hi")
	assert.Equal(t, firstAnswer, once.startRun("clerk", "Hi"))
	start(once, `{"agent":"clerk","prompt":"Bye"}`).
		wantProblem(t, http.StatusUnprocessableEntity, "idempotency_mismatch", "another body")
	h.apply("agents: [{name: helper, chat: false}, {name: outsider}]")
	start(h.plain, `{"agent":"helper","prompt":"Hi"}`).
		wantProblem(t, http.StatusForbidden, "forbidden", "not available in chat")
	start(h.plain, `{"agent":"outsider","prompt":"Hi"}`).
		wantProblem(t, http.StatusBadRequest, "invalid", "has no model")

	path := "/api/v1/runs/" + string(h.until(h.run(modeltest.Turn{Text: "Hello"}), hosted.Done).ID)
	assert.Contains(t, h.plain.send(http.MethodGet, path, "").body, `"status":"done","answer":"Hello"`)
	h.key("admin").send(http.MethodGet, path, "").want(t, http.StatusNotFound)
}
