package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	signKey    = keyControl + keyEnter
	signButton = ".actions .primary"
	ignored    = "Nothing was signed"
)

// signer is the owner at the queue, with three mails waiting.
type signer struct {
	hand
	site  *site
	mails []request
}

func (h hand) atTheQueue(t *testing.T) signer {
	h.t = t
	s := signer{hand: h, site: deploy(t)}
	s.site.serve()
	for range 3 {
		s.holdMail()
	}
	s.signIn(s.site, "owner")
	s.openQueue()
	return s
}

func (s *signer) holdMail() request {
	s.mails = append(s.mails, s.site.clerk.hold("shop.send_mail", fmt.Sprintf(`{"n":%d}`, len(s.mails))))
	return s.mails[len(s.mails)-1]
}

func (s signer) openQueue() {
	s.open(s.site.url + "/approvals")
	s.waitFor("#live[data-connected]", "")
	s.run(`delete Element.prototype.moveBefore`) // as some browsers lack it
}

func (s signer) onAPhone() {
	s.resize(500, 640)
	s.waitUntil("innerWidth < 700")
}

// read opens a card, and waits until it could be signed.
func (s signer) read(r request) {
	s.t.Helper()
	s.click(r.row())
	s.readyToSign(r)
}

func (s signer) readyToSign(r request) {
	s.t.Helper()
	s.waitFor("#card-"+r.ID, "")
	s.waitUntil(readyToSign)
}

// inNoTime holds the page's clock still, so that a slow machine gives a hasty hand no moment.
func (s signer) inNoTime(haste func()) {
	s.run(`const now = performance.now(); performance.now = () => now`)
	haste()
	s.run(`delete performance.now`)
}

func (s signer) isTyping(text string) {
	s.t.Helper()
	s.waitUntil(fmt.Sprintf(`document.activeElement.value === %q`, text))
}

func (s signer) wantRan(count int) { s.t.Helper(); assert.Len(s.t, s.site.refunds(), count) }

var slips = map[string]func(s signer){
	"a reason that has shortcuts in it": func(s signer) {
		s.read(s.mails[0])
		s.press("r", "rejected, wrong order", signKey)
		s.waitFor(".receipt", "Refused")
		assert.Equal(s.t, "rejected, wrong order", s.site.owner.get(s.mails[0]).Decision.Reason)
		s.read(s.mails[1])
		s.click(".refusal summary")
		s.press("just no", signKey)
		s.waitFor(".card-foot blockquote", "just no")
		s.wantRan(0)
	},
	"words outside any box": func(s signer) {
		s.read(s.mails[0])
		s.press("just no")
		s.readyToSign(s.mails[1])
		s.press(signKey)
		s.waitFor("#announcer", ignored)
		s.waitUntil(readyToSign)
		s.run(`document.querySelector("` + signButton + `").focus()`)
		s.press("wrong order", keyEnter)
		s.wantRan(0)
		s.waitUntil(readyToSign)
		s.press(keyEscape, signKey)
		s.waitFor(".receipt", "Done")
		assert.Equal(s.t, []string{`send_mail {"n":1}`}, s.site.shop.calls())
	},
	"typing while the card changes": func(s signer) {
		s.read(s.mails[0])
		s.press("r", "re")
		s.run(`document.activeElement.addEventListener("blur", () => window.blurred = true)`)
		s.site.clerk.hold("shop.send_mail", `{"n":0}`)
		s.site.visitor("admin").post(s.mails[0].path()+"/comments", "comment", "Is this right?").want(http.StatusOK)
		s.waitFor(".comments", "Is this right?")
		s.press("jec")
		s.isTyping("rejec")
		assert.False(s.t, ask[bool](s.hand, "window.blurred === true"), "a phone would have closed its keyboard")

		s.site.owner.refuse(s.mails[0], "A colleague was faster").want(s.t, http.StatusOK)
		s.waitFor(".receipt", "Refused")
		s.press("ted, junk", signKey)
		s.waitFor("#announcer", ignored)
		s.isTyping("rejected, junk")
		s.wantRan(0)
	},
	"a double click on the next request": func(s signer) {
		s.read(s.mails[0])
		s.click(signButton)
		s.inNoTime(func() {
			s.click("[data-next]")
			s.waitFor("#card-"+s.mails[1].ID, "")
			s.click(signButton)
			s.waitFor("#announcer", "too soon")
		})
		s.wantRan(1)
		s.readyToSign(s.mails[1])
		s.click(signButton)
		s.waitFor(".receipt", "Done")
		s.wantRan(2)
	},
	"drumming on a phone": func(s signer) {
		s.onAPhone()
		s.read(s.mails[0])
		s.inNoTime(func() {
			s.click(signButton)
			s.waitFor("#card-"+s.mails[1].ID, "")
			s.clickThere(signButton, 3)
			s.waitFor("#announcer", "too soon")
		})
		s.wantRan(1)
	},
	"the key that sent a comment, twice": func(s signer) {
		s.read(s.mails[0])
		s.click(".commenting summary")
		s.inNoTime(func() {
			s.press("Looks odd", signKey)
			s.waitFor(".comments", "Looks odd")
			s.press(signKey)
			s.waitFor("#announcer", ignored)
		})
		assert.Empty(s.t, ask[string](s.hand, `document.querySelector(".commenting textarea").value`))
		s.wantRan(0)
	},
	"a comment, then Sign": func(s signer) {
		s.read(s.mails[0])
		s.click(".commenting summary")
		s.press("Checked by phone")
		s.click(signButton)
		s.waitFor(".comments", "Checked by phone")
		assert.Empty(s.t, ask[string](s.hand, `document.querySelector(".commenting textarea").value`))
		s.wantRan(1)
	},
	"moving on from an answer that is turned down": func(s signer) {
		for n := range 30 {
			s.site.owner.refuse(s.site.clerk.hold("local.shell", fmt.Sprintf(`{"n":%d}`, n)), "No").
				want(s.t, http.StatusOK)
		}
		s.read(s.mails[0])
		s.press(signKey, "j")
		s.waitFor("#card-"+s.mails[1].ID, "")
		s.waitFor("#turned-down", "30 decisions")
		s.open(s.site.url + "/approvals/archive")
		s.waitFor("#turned-down", "30 decisions")
		s.click("#turned-down button")
		s.waitUntil(`!document.getElementById("turned-down")`)
		s.wantRan(0)
	},
	"Always on a card in parts": func(s signer) {
		huge := s.site.clerk.hold("shop.send_mail", `{"body":"`+strings.Repeat(`A line of a long letter.\n`, 8000)+`"}`)
		s.open(s.site.url + huge.path() + "/always")
		s.waitUntil(readyToSign)
		s.click("[data-signs]")
		s.waitUntil(`document.activeElement.matches("#proposal :invalid")`)
		s.press(" ", keyEnter)
		s.waitFor("#announcer", "press the button")
		s.wantRan(0)
		s.waitUntil(readyToSign)
		s.click("[data-signs]")
		s.waitFor(".done", "")
		s.wantRan(1)
	},
	"a warning behind Sign": func(s signer) {
		s.site.apply(financeTeam + cappedRefunds)
		long := `,"note":"` + strings.Repeat(`A line.\n`, 20) + `"`
		s.site.owner.sign(s.site.clerk.hold("shop.create_refund", refund(1, 4850, long))).want(s.t, http.StatusOK)
		again := s.site.clerk.hold("shop.create_refund", refund(2, 4850, long))
		s.onAPhone()
		s.click(again.row())
		s.waitFor(".card h2:not([data-unseen])", "")
		s.waitFor(".more", "a warning")
		s.waitUntil(`document.querySelector(".callout[data-unseen]") && !document.querySelector("h2[data-unseen]")`)
		s.click(signButton)
		s.waitFor("#announcer", "Read this warning first")
		// the press has brought it into view
		s.waitUntil(`document.querySelector("` + signButton + `").ariaDisabled === "false"`)
		assert.False(s.t, ask[bool](s.hand, `document.activeElement.matches("button")`), "the space bar would sign")
		s.wantRan(1)
		s.click(signButton)
		s.waitFor(".decided", "Signed by Owner")
		s.wantRan(2)
	},
	"Sign, with a reason in the box": func(s signer) {
		s.read(s.mails[0])
		s.press("r", "Do not send", keyEscape)
		s.click(signButton)
		s.waitFor("#announcer", "written a reason")
		s.click(".presets button")
		s.waitFor(".card-foot blockquote", "Not needed. Do not send")
		s.wantRan(0)
	},
	"Always or a batch, with words left on a card": func(s signer) {
		const batchButton = "#selection .primary"
		s.read(s.mails[0])
		s.press("r", "Do not send", keyEscape)
		s.click(".always a")
		s.waitFor("#announcer", "written a reason")
		s.isTyping("Do not send")
		s.press(keyEscape, "x")
		s.read(s.mails[1])
		s.click(batchButton)
		s.waitFor("#card-"+s.mails[0].ID, "")
		s.waitUntil(`document.querySelector(".refusal[open] textarea")?.value === "Do not send"`)
		s.click(".presets button")
		s.waitFor(".card-foot blockquote", "Do not send")

		s.read(s.mails[1])
		s.press("x")
		s.click(".commenting summary")
		s.press("Checked by phone")
		s.read(s.mails[2])
		s.click(batchButton)
		s.waitFor("#announcer", "Leave your comment first")
		s.waitFor("#card-"+s.mails[1].ID, "")
		s.wantRan(0)
	},
	"a reason, and then other ways to the same request": func(s signer) {
		s.read(s.mails[0])
		s.press("r", "Do not send", keyEscape)
		for _, path := range []string{s.mails[0].path() + "/always", "/batches/new?to=sign&id=" + s.mails[0].ID} {
			s.open(s.site.url + path)
			s.waitUntil(`document.querySelector("[data-signs][aria-disabled]")`)
			s.click("[data-signs]")
			s.waitFor("#announcer", "written a reason")
		}
		s.open(s.site.url + s.mails[0].path())
		s.waitUntil(`document.querySelector(".refusal[open] textarea")?.value === "Do not send"`)
		s.wantRan(0)
	},
	"skipping to the end of a batch": func(s signer) {
		batch := "/batches/new?to=sign"
		for range 12 {
			batch += "&id=" + s.holdMail().ID
		}
		s.open(s.site.url + batch)
		s.waitUntil(
			`!document.querySelector(".card h2").matches("[data-unseen]") && document.querySelector("[data-signs][aria-disabled]")`,
		)
		s.click("[data-signs]")
		s.waitFor("#announcer", "Read this card first")
		s.wantRan(0)
		s.waitUntil(readyToSign)
		s.click("[data-signs]")
		s.waitFor("#batch", "Signed 12 of 12")
	},
	"keys, clicks and news, mixed": mixedUp,
}

func TestNoSlipOfTheHandSigns(t *testing.T) {
	for _, e := range engines {
		t.Run(e.name, func(t *testing.T) {
			t.Parallel()
			h := e.start(t)
			for name, slip := range slips {
				t.Run(name, func(t *testing.T) { slip(h.atTheQueue(t)) })
			}
		})
	}
}

// witness notes, apart from the product's own scripts, how long each card had been in the pane
// when its signature was sent.
const witness = `
	window.shownFor = {};
	addEventListener("click", (event) => event.target.closest("a") && event.preventDefault()); // a stray click stays on the page
	let card, since;
	new MutationObserver(() => {
		if (card !== (card = document.querySelector("#pane .card"))) since = performance.now();
	}).observe(document.body, {childList: true, subtree: true});
	const open = XMLHttpRequest.prototype.open;
	XMLHttpRequest.prototype.open = function (method, url) {
		const id = url.match(/requests\/(\w+)\/sign/)?.[1];
		if (id) shownFor[id] = card?.id === "card-" + id && card.offsetHeight > 0 ? performance.now() - since : 0;
		return open.apply(this, arguments);
	};`

func mixedUp(s signer) {
	random := rand.New(rand.NewPCG(25, uint64(len(s.t.Name())))) //nolint:gosec // it is to be repeatable
	anyMail := func() request { return s.mails[max(0, len(s.mails)-1-random.IntN(6))] }
	sent := func() int { return ask[int](s.hand, "Object.keys(shownFor).length") }
	typeAndSend := func(words string) func() {
		return func() {
			before := sent()
			s.press(words, signKey)
			require.Equal(s.t, before, sent(), "typing %q signed", words)
		}
	}
	steps := []func(){
		func() { s.press("j") },
		func() { s.press("k", signKey) },
		func() { s.press(signKey, "j", signKey) },
		func() { s.press(keyEscape) },
		func() { s.press("r", "jk") },
		typeAndSend("rejected"),
		typeAndSend("just wrong"),
		func() { s.clickThere(anyMail().row(), 2) },
		func() { s.clickThere(signButton, 1+random.IntN(3)) },
		func() { s.clickThere("[data-next]", 2) },
		func() { s.holdMail() },
		func() { s.site.owner.refuse(anyMail(), "A colleague was faster") },
		func() { s.site.clerk.send(http.MethodPost, "/api/v1/requests/"+anyMail().ID+"/cancel", "{}") },
		func() {
			mail := s.holdMail()
			s.run(`document.querySelector("#pane .back")?.click()`)
			s.waitUntil(`!document.querySelector("#pane .card, #pane.opening")`)
			s.read(mail)
			s.press(signKey)
			s.waitFor(mail.row()+" .ended", "")
		},
	}
	s.run(witness)
	for round := range 4 {
		if round == 2 {
			s.onAPhone()
		}
		for _, step := range random.Perm(len(steps)) {
			s.site.pass(time.Minute) // past the limit on decisions
			steps[step]()
		}
	}

	shownFor, ran := ask[map[string]float64](s.hand, "shownFor"), s.site.shop.calls()
	assert.GreaterOrEqual(s.t, len(ran), 4)
	for n, mail := range s.mails {
		if slices.Contains(ran, fmt.Sprintf(`send_mail {"n":%d}`, n)) {
			assert.Greater(s.t, shownFor[mail.ID], 500.0, "mail %d ran", n)
		}
	}
}
