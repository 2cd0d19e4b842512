package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	"github.com/lib/pq"
)

// Refunds go to a group of signers with a limit, under a cap for each payee. Large ones take two signatures.
const (
	financeSize                 = 40 // people 1 and up
	upTo, twoAbove, capPerPayee = 60, 40, 250
	refundsPerPayee             = 12 // which is more than fit, so that signers race for the last of each cap
)

func refundRules() string {
	return fmt.Sprintf(`
settings: {request_ttl: 10s, time_zone: %s, money_signers: [{who: "group:finance", up_to: {EUR: %d}}]}
groups: [{name: finance, members: [%s]}]
rules:
  - {effect: ask, tool: up.refund, approvers: ["group:finance"], not_own: true}
  - {effect: ask, tool: up.refund, approvers: ["group:finance"], signatures: 2, when: [{arg: amount, op: gt,
value: %d}]}
caps: [{name: each, tool: up.refund, each: payee, max: {EUR: %d}, per: day}]
`, zoneAtNoon(), upTo, repeat(financeSize, ", ", func(i int) string { return fmt.Sprintf("%d@example.com", i+1) }), twoAbove, capPerPayee)
}

// zoneAtNoon is one in which no day ends during the run.
func zoneAtNoon() string { return fmt.Sprintf("Etc/GMT%+d", time.Now().UTC().Hour()-12) }

type refund struct {
	Amount int   `json:"amount"`
	Payee  int64 `json:"payee"`
}

func (s *storm) refundArgs(dice *rand.Rand, args string) string {
	return fmt.Sprintf(
		`%s,"amount":%d,"payee":%d}`,
		strings.TrimSuffix(args, "}"),
		1+dice.IntN(upTo+10),
		s.refunds.Add(1)/refundsPerPayee,
	)
}

// signRefund has its own person, an outsider and three of finance all try at once, on both replicas.
func (s *storm) signRefund(dice *rand.Rand, person int, c card) {
	signers := []int{
		person,
		1 + financeSize + dice.IntN(chaosPeople-financeSize-1),
		1 + dice.IntN(financeSize),
		1 + dice.IntN(financeSize),
		1 + dice.IntN(financeSize),
	}
	together(len(signers), func(i int) {
		got := s.sign("http://"+s.addrs[i%2], signers[i], c)
		if got.status == http.StatusConflict && strings.Contains(string(got.body), "over_cap") {
			s.overCap.Add(1)
		}
	})
}

// judgeRefunds goes by what the upstream ran, and takes only the signers' names from the log.
func (s *storm) judgeRefunds(ran map[string]int) {
	// for the query below
	s.exec(
		`CREATE INDEX ON requests USING hash (args); CREATE INDEX ON log (call); ANALYZE requests (args, deadline, id), log (call, kind)`,
	)
	paid := map[int64]int{}
	count := 0
	for call, times := range ran {
		args, isRefund := strings.CutPrefix(call, "up.refund ")
		if !isRefund {
			continue
		}
		var r refund
		check(json.Unmarshal([]byte(args), &r))
		paid[r.Payee] += times * r.Amount
		count++
		if paid[r.Payee] > capPerPayee || r.Amount > upTo {
			s.find("a cap or a limit was passed: %s", call)
		}
		var person int64
		var signers pq.Int64Array
		check(s.sql.QueryRowContext(s.ctx, `
			SELECT split_part(r.person, '@', 1), array_agg(DISTINCT split_part(l.person, '@',
			1)) FILTER (WHERE l.person IS NOT NULL)
			FROM requests r LEFT JOIN log l ON l.call = r.id AND l.kind = 'decision'
			WHERE r.args = $1 AND r.deadline IS NOT NULL GROUP BY 1`, args).Scan(&person, &signers))
		if len(signers) == 0 || r.Amount > twoAbove && len(signers) < 2 {
			s.find("ran with too few signatures: %s", call)
		}
		for _, signer := range signers {
			if signer == person || signer > financeSize {
				s.find("person %d may not sign, and did: %s", signer, call)
			}
		}
	}
	fmt.Printf("refunds: %d ran, to %d payees; %d signatures were over a cap\n", count, len(paid), s.overCap.Load())
}
