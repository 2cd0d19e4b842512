package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// engine is a browser with a WebDriver server, which sends it keys and clicks as a hand would.
type engine struct {
	name, install string
	command       []string // the port follows
	capabilities  string
}

var engines = []engine{
	{
		"Chromium",
		"apt install chromium-driver",
		[]string{"chromedriver"},
		`{"goog:chromeOptions": {"args": ["--headless", "--no-sandbox", "--disable-gpu", "--disable-component-update"]}}`,
	},
	{"Firefox", "apt install firefox-esr, and micromamba install geckodriver", []string{"geckodriver"},
		`{"moz:firefoxOptions": {"args": ["-headless"]}}`},
	{
		"WebKit",
		"apt install webkit2gtk-driver xvfb xauth",
		[]string{"xvfb-run", "--auto-servernum", "--server-args=-screen 0 1400x1000x24", "WebKitWebDriver"},
		`{}`,
	},
}

// The keys that are no letters, as WebDriver spells them.
const (
	keyEnter   = "\uE007"
	keyControl = "\uE009"
	keyEscape  = "\uE00C"
)

// hand is one session of an engine.
type hand struct {
	t       *testing.T
	session string // its URL
}

func (e engine) start(t *testing.T) hand {
	t.Helper()
	for _, program := range []string{e.command[0], e.command[len(e.command)-1]} {
		if _, err := exec.LookPath(program); err != nil {
			lacking(t, "This test needs "+e.name+": "+e.install)
		}
	}
	address := freeAddress(t)
	_, port, err := net.SplitHostPort(address)
	require.NoError(t, err)
	driver := exec.CommandContext(
		context.WithoutCancel(t.Context()),
		e.command[0],
		append(e.command[1:len(e.command):len(e.command)], "--port="+port)...)
	driver.Env = append(os.Environ(), "HOME="+os.TempDir(), "WEBKIT_DISABLE_COMPOSITING_MODE=1")
	driver.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	require.NoError(t, driver.Start())
	t.Cleanup(func() {
		assert.NoError(t, syscall.Kill(-driver.Process.Pid, syscall.SIGTERM))
		_ = driver.Wait() // it was killed
	})

	h := hand{t, "http://" + address}
	require.Eventually(
		t,
		func() bool { _, err := h.try(http.MethodGet, "/status", nil); return err == nil },
		time.Minute,
		50*time.Millisecond,
	)
	var opened struct{ SessionID string }
	require.NoError(
		t,
		json.Unmarshal(
			h.post("/session", json.RawMessage(`{"capabilities": {"alwaysMatch": `+e.capabilities+`}}`)),
			&opened,
		),
	)
	h.session += "/session/" + opened.SessionID
	t.Cleanup(func() { _, err := h.try(http.MethodDelete, "", nil); assert.NoError(t, err) })
	h.post("/timeouts", object{"script": 90_000})
	return h
}

func (h hand) try(method, path string, body any) (json.RawMessage, error) {
	var sent bytes.Buffer
	if body != nil {
		require.NoError(h.t, json.NewEncoder(&sent).Encode(body))
	}
	request, err := http.NewRequestWithContext(context.WithoutCancel(h.t.Context()), method, h.session+path, &sent)
	require.NoError(h.t, err)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	var answer struct{ Value json.RawMessage }
	if err = json.NewDecoder(response.Body).Decode(&answer); err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %.500s", path, answer.Value)
	}
	return answer.Value, err
}

func (h hand) post(path string, body any) json.RawMessage {
	h.t.Helper()
	value, err := h.try(http.MethodPost, path, body)
	require.NoError(h.t, err)
	return value
}

func (h hand) open(url string) { h.t.Helper(); h.post("/url", object{"url": url}) }

func (h hand) resize(width, height int) {
	h.t.Helper()
	h.post("/window/rect", object{"width": width, "height": height})
}

// ask gives the value of an expression in the page.
func ask[T any](h hand, expression string) (value T) {
	h.t.Helper()
	require.NoError(
		h.t,
		json.Unmarshal(h.post("/execute/sync", object{"script": "return " + expression, "args": []any{}}), &value),
	)
	return value
}

func (h hand) run(statements string) { h.t.Helper(); ask[any](h, "(() => {"+statements+"})()") }

// waitUntil carries on through a page that is being replaced.
func (h hand) waitUntil(condition string) {
	h.t.Helper()
	for giveUp := time.Now().Add(patience); ; {
		met, err := h.try(
			http.MethodPost,
			"/execute/sync",
			object{"args": []any{}, "script": `return new Promise((resolve) => {
			let frames = 20;
			const look = () => (` + condition + `) ? resolve(true) : frames-- ? requestAnimationFrame(look) : resolve(false);
			look();
		})`},
		)
		if err == nil && string(met) == "true" {
			return
		}
		if time.Now().After(giveUp) {
			require.FailNow(
				h.t,
				"waiting for "+condition,
				"%v on:\n%.3000s",
				err,
				ask[string](h, "document.body.innerText"),
			)
		}
	}
}

func (h hand) waitFor(selector, text string) { h.t.Helper(); h.waitUntil(showing(selector, text)) }

func (h hand) act(source object) {
	h.t.Helper()
	h.post("/actions", object{"actions": []object{source}})
}

// press types each text. A letter that follows keyControl is pressed with it.
func (h hand) press(texts ...string) {
	h.t.Helper()
	var actions []object
	held := false
	for _, key := range strings.Split(strings.Join(texts, ""), "") {
		if actions = append(actions, object{"type": "keyDown", "value": key}); key == keyControl {
			held = true
			continue
		}
		actions = append(actions, object{"type": "keyUp", "value": key})
		if held {
			actions, held = append(actions, object{"type": "keyUp", "value": keyControl}), false
		}
	}
	h.act(object{"type": "key", "id": "keyboard", "actions": actions})
}

// clickThere clicks where an element is now, whatever is there by then. It reports whether there is such an element.
func (h hand) clickThere(selector string, times int) bool {
	h.t.Helper()
	at := ask[[]int](
		h,
		fmt.Sprintf(`[...document.querySelectorAll(%q)].filter((e) => e.offsetHeight).slice(0, 1).flatMap((e) => {
		let box = e.getBoundingClientRect();
		if (!e.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2))) e.scrollIntoView({block: "center"});
		box = e.getBoundingClientRect();
		return [Math.round(box.x + box.width / 2), Math.round(box.y + box.height / 2)];
	})`, selector),
	)
	if len(at) == 0 {
		return false
	}
	actions := []object{{"type": "pointerMove", "x": at[0], "y": at[1]}}
	for i := range times {
		actions = append(
			actions,
			object{"type": "pause", "duration": min(i, 1) * 150},
			object{"type": "pointerDown", "button": 0},
			object{"type": "pointerUp", "button": 0},
		)
	}
	h.act(object{"type": "pointer", "id": "mouse", "actions": actions})
	return true
}

func (h hand) click(selector string) {
	h.t.Helper()
	h.waitFor(selector, "")
	require.True(h.t, h.clickThere(selector, 1), selector)
}

// signIn does so at a desk.
func (h hand) signIn(s *site, person string) {
	h.t.Helper()
	h.resize(1300, 950)
	h.open(s.url + s.passwordLink(person))
	h.click("#password")
	h.press(password, keyEnter)
	h.waitFor(".frame", "")
}
