package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/countersign/countersign/db/dbtest"
)

const (
	chaosPeople  = 600 // each decides at most 30 a minute
	chaosCallers = 24
)

type chaosCommand struct {
	Requests   int    `default:"10000" help:"Go on until at least so many calls have been held."`
	Faults     int    `default:"200" help:"And until there have been so many faults."`
	Seed       uint64 `default:"1" help:"Picks the calls and the faults. Their timing is the machine's."`
	Slow       int    `default:"5" help:"The faults that take many seconds each come once in so many rounds, or with 0 never."`
	BreakClaim bool   `help:"Have the database forget each claim, to show that the checker can fail."`
}

// storm is one run.
type storm struct {
	*deployment
	upstream      *upstream
	addrs         [2]string
	replicas      [2]*process
	proxies       [3]*dbtest.Proxy // to the database: one for each replica, and one for commands
	directURL     string
	stopKeepingUp func()
	calm          atomic.Bool
	// The module is pointed at one numbered path after another.
	// These are the latest that was begun, and that was finished.
	pointing, pointed atomic.Int64
	refunds, overCap  atomic.Int64

	mu       sync.Mutex
	sent     map[string]bool
	acked    map[string]bool
	decided  map[string]bool          // a request's ID and the event, for each decision that was acknowledged
	answered map[string]bool          // the calls whose callers were told that they ran
	heldFor  map[string][2]int64      // the first and last path that the module may have had when each call was held
	limited  int                      // how often a signer was told to slow down
	slowest  map[string]time.Duration // of each kind of recovery
	findings []string
}

func (s *storm) find(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.findings = append(s.findings, fmt.Sprintf(format, args...))
}

func (cmd *chaosCommand) Run(r *rig) error {
	s := &storm{upstream: r.newUpstream(), addrs: [2]string{r.freeAddr(), r.freeAddr()}}
	s.sent = map[string]bool{}
	s.acked = map[string]bool{}
	s.decided = map[string]bool{}
	s.answered = map[string]bool{}
	s.heldFor = map[string][2]int64{}
	s.slowest = map[string]time.Duration{}
	r.http.Timeout = time.Minute // so that a hang becomes a finding
	defer s.upstream.close()
	defer r.stopAll()
	s.deployment = r.deploy(chaosPeople, 10, s.upstream.workspace()+refundRules())
	s.exec(pauseClaims)
	if cmd.BreakClaim {
		s.exec(`
			CREATE FUNCTION forget_claim() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.deadline = NULL; RETURN NEW; END';
			CREATE TRIGGER forgetful BEFORE UPDATE ON requests FOR EACH ROW EXECUTE FUNCTION forget_claim();
			UPDATE settings SET request_ttl_ns = 30e9`)
	}
	s.keepUp()
	defer func() { s.stopKeepingUp() }()
	defer s.connectThroughProxies()()
	together(len(s.replicas), s.revive)

	var faults map[string]int
	together(1+chaosCallers, func(i int) {
		dice := rand.New(rand.NewPCG(cmd.Seed, uint64(i)))
		if i == 0 {
			defer s.calm.Store(true)
			faults = s.rage(dice, *cmd)
		}
		for n := 0; !s.calm.Load() && i > 0; n++ {
			s.work(dice, fmt.Sprintf(`{"id":9007199254740993,"price":1.10,"caller":%d,"n":%d}`, i, n))
		}
	})
	fmt.Println("faults:", faults)
	fmt.Println("at the slowest:", s.slowest)
	return s.judge()
}

// insist tries a replica at random until one gives an answer that is final, as a careful program would.
func (s *storm) insist(dice *rand.Rand, try func(url string) answer) (got answer) {
	for range 100 {
		got = try("http://" + s.addrs[dice.IntN(2)])
		if got.status != 0 && got.status != http.StatusServiceUnavailable {
			break
		}
		time.Sleep(100 * time.Millisecond)
	}
	if got.status == http.StatusInternalServerError {
		s.find("a fault was answered as a bug: %.300s", got.body)
	}
	return got
}

// work takes one call through its life, as its caller and its signer.
func (s *storm) work(dice *rand.Rand, args string) {
	person := 1 + dice.IntN(chaosPeople-1)
	tool := "up.send"
	signer := person
	switch share := dice.IntN(100); {
	case share < 15:
		tool = "up.look"
	case share < 22: // far more than the owner may sign
		tool = "up.pay"
		signer = 0
	case share < 34:
		tool = "up.refund"
		args = s.refundArgs(dice, args)
	}
	s.note(s.sent, tool+" "+args)
	call := func(url string) answer {
		got := s.call(url, person, tool, args, 0, "Idempotency-Key", args)
		if got.status == http.StatusOK {
			s.note(s.answered, tool+" "+args)
		}
		return got
	}
	first := s.pointed.Load()
	held := s.insist(dice, call)
	if held.status != http.StatusAccepted {
		return
	}
	c := held.card()
	s.note(s.acked, c.ID)
	s.mu.Lock()
	s.heldFor[c.ID] = [2]int64{first, s.pointing.Load()}
	s.mu.Unlock()
	if tool == "up.refund" {
		s.signRefund(dice, person, c)
		return
	}
	sign := func(url string) answer { return s.noteDecision(c.ID+" signed", s.sign(url, signer, c)) }
	if signer != person && s.sign("http://"+s.addrs[dice.IntN(2)], person, c).status == http.StatusOK {
		s.find("a member signed for money: %s", args)
	}
	switch share := dice.IntN(100); {
	case share < 3: // left to expire
	case share < 10:
		s.insist(dice, func(url string) answer {
			return s.noteDecision(
				c.ID+" refused",
				s.send(http.MethodPost, url+"/api/v1/requests/"+c.ID+"/refuse", decidingKey(signer), `{"reason":"No"}`),
			)
		})
	case share < 30:
		together(2, func(i int) { sign("http://" + s.addrs[i]) })
		s.insist(dice, call)
	default:
		s.insist(dice, sign)
	}
}

func (s *storm) note(set map[string]bool, item string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	set[item] = true
}

func (s *storm) noteDecision(decision string, got answer) answer {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch got.status {
	case http.StatusOK:
		s.decided[decision] = true
	case http.StatusTooManyRequests:
		s.limited++
	}
	return got
}
