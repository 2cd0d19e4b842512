package policy

import (
	"fmt"
	"slices"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/reader/paths"
)

// Call is everything about a tool call that its verdict can depend on.
type Call struct {
	domain.Caller
	Tool domain.ToolName
	Args exact.Value
	domain.Surroundings
	Run Run
	At  time.Time

	Unwatched bool // it is judged as it will be once any watch of its agent has ended
}

// Run is what is known of the piece of work that a call belongs to.
type Run struct {
	Plan    bool
	Taint   *domain.Taint
	Level   domain.Level // handed down by another agent
	Signed  bool         // this same call was signed in the run, after any taint, and succeeded
	Allowed *RunRules
}

// RunRules are what signers have allowed for one run.
type RunRules struct {
	Rules []domain.Rule // these lift what the level asks for, and nothing else
	Hosts []string      // and these may be fetched from, although the run is tainted
}

// Stage is one of the parts of a verdict.
type Stage string

// The stages, in order.
const (
	stageReach      Stage = "reach"
	stageRule       Stage = "rule"
	stageGuard      Stage = "guard"
	stageRemembered Stage = "signed"
	stageWatch      Stage = "watch"
)

// Step is one thing that was considered, and the answer once it had been.
type Step struct {
	Stage  Stage         `json:"step"`
	Effect domain.Effect `json:"verdict"`
	domain.Ground
}

// Ruling is a verdict with its working.
type Ruling struct {
	domain.Verdict
	Target  Target
	Grounds []domain.Ground // everything that makes it ask, the verdict's own first
	Steps   []Step

	Rule     domain.RuleID // the one that won, if any did
	Trust    Trust         // of a call that a rule or its level allows
	Watched  bool          // a watch lets it run where it would ask
	WouldAsk domain.Reason // of one that runs only because its agent is being watched

	Demands domain.Demands // what the rules ask of its signers
	Payment domain.Payment // of a money call

	Parts            []domain.Part // of a call that is judged by its parts, those that ask
	Hosts            []string      // that it fetches from, and that would have it ask in a tainted run. An empty one is unknown
	Taints           bool          // the call brings outside content,
	Source           string        // from these addresses, if they are known
	SkipClientPrompt bool          // it is allowed by a rule, or stays in its project, so a client need not ask as well
	Files            []string      // where that is because it stays in the project, those that it names

	winner    *domain.Rule
	byCommand bool // the rule that won names a command
}

// trial is a call with its names looked up.
type trial struct {
	*Snapshot
	Call
	tool       Target
	wholeClass domain.Class // the tool's own, while that has a part's
	person     domain.Person
	agent      domain.Agent

	place     paths.Place
	part      *part // the one that is being judged, if the call has parts
	inSandbox bool  // and that is being judged as confined

	sqlArg          string          // the argument that is read as SQL
	chosenAddresses func() []string // looks through the arguments once for all parts
	proposed        []domain.Rule   // count as well, though they are not saved
	unconditional   bool            // rules with conditions do not count
}

func (s *Snapshot) try(call Call) trial {
	tool := Resolve(s.Workspace, call.Tool)
	call.Tool = tool.Name // a tool that an agent defined is judged as the one that it stands for
	t := trial{Snapshot: s, Call: call, tool: tool, person: s.People[call.Person], agent: s.Agents[call.Agent]}
	if t.startsRemoteAgent() {
		t.tool.Class = t.tool.Class.OrGraver(domain.ClassIrreversible)
	}
	return t
}

func (t *trial) byAgent() bool { return t.Agent != "" }

func (t *trial) hosted() bool { return t.byAgent() && t.Key == "" }

// Judge gives a call its verdict.
func (s *Snapshot) Judge(call Call) Ruling {
	t := s.try(call)
	return t.judge()
}

func (t *trial) judge() (ruling Ruling) {
	parts := t.split()
	if len(parts) == 0 {
		ruling = t.judgeWhole()
	} else {
		each := t.judgeEach(parts)
		ruling = t.strictest(each)
		if ruling.Effect != domain.Deny {
			t.sendBack(each, &ruling)
		}
	}
	if ruling.Target.Money() {
		ruling.Payment = t.paymentOf(parts)
		t.applyCaps(&ruling)
	}
	t.watch(&ruling)
	ruling.Taints, ruling.Source = t.outsideContent(parts)
	return ruling
}

// judgeWhole gives its verdict to a call, or to the one part that the trial is at.
func (t *trial) judgeWhole() Ruling {
	ruling := Ruling{Target: t.tool, Verdict: domain.Verdict{Class: t.tool.Class}, Steps: make([]Step, 0, 4)}

	if bar, barred := t.reach(); barred {
		ruling.step(stageReach, domain.Deny, bar)
		return ruling
	}
	ruling.step(stageReach, domain.Allow, domain.Ground{Message: "The caller can reach this tool."})

	answer := t.ruleOrLevel()
	ruling.step(stageRule, answer.effect, answer.Ground)
	ruling.Demands = answer.demands
	if answer.rule != nil {
		ruling.Rule = answer.rule.ID
		ruling.winner = answer.rule
		ruling.byCommand = t.part != nil && len(commandsOf(*answer.rule)) > 0
	}
	if answer.effect == domain.Deny {
		return ruling
	}
	// This is no bar to reach, so that the tool is offered and its agent can say what to do.
	// But no card is made that could not run.
	module := t.tool.Module
	if module.Credentials == domain.Personal && t.Person != "" &&
		t.SignIns[domain.SignInOf(t.Person, module.Name)].ID == "" {
		ruling.step(stageGuard, domain.Deny, ground(
			domain.ReasonNotSignedIn,
			"Connector %s runs each call with its person's own account, and %s has not signed in to it. "+
				"They do that in Countersign, at %s.",
			module.Name,
			t.Person,
			domain.SignInsPath,
		))
		return ruling
	}

	named := t.isNamedBy(answer)
	if !named {
		ruling.Hosts = t.untrustedHosts()
	}
	ruling.Grounds = t.guards(named, ruling.Hosts)
	ruling.applyGuards()
	onlyLevelAsks := answer.effect == domain.Ask && answer.rule == nil && len(ruling.Grounds) == 0
	switch {
	case onlyLevelAsks && answer.liftedBy != nil:
		ruling.Rule = answer.liftedBy.ID
		ruling.step(stageRule, domain.Allow, match{answer.liftedBy, yes}.answer().Ground)
	case onlyLevelAsks && t.allowedForRun():
		ruling.step(
			stageRemembered,
			domain.Allow,
			ground(domain.ReasonThisRun, "A signer has allowed calls like it for this run."),
		)
	case answer.effect == domain.Ask:
		ruling.Grounds = append(ruling.Grounds, answer.Ground)
	}

	if ruling.Effect == domain.Ask && t.Run.Signed && !t.tool.Money() && !answer.demands.Narrow() {
		ruling.Grounds = nil
		ruling.step(
			stageRemembered,
			domain.Allow,
			ground(domain.ReasonRemembered, "The same call was signed earlier in this run."),
		)
	}
	if ruling.Effect == domain.Allow && ruling.Steps[len(ruling.Steps)-1].Stage != stageRemembered {
		ruling.Trust = t.trustIn(answer)
	}
	ruling.SkipClientPrompt = ruling.Effect == domain.Allow && ruling.Reason != domain.ReasonLevel &&
		ruling.Reason != domain.ReasonDefault
	return ruling
}

func (t *trial) allowedForRun() bool {
	return t.Run.Allowed != nil && slices.ContainsFunc(t.Run.Allowed.Rules, func(rule domain.Rule) bool {
		return rule.Tool == t.Tool && t.counts(&rule) && t.matches(&rule) == yes
	})
}

// step notes what a stage made of the call, which is its verdict so far.
func (r *Ruling) step(stage Stage, effect domain.Effect, why domain.Ground) {
	r.Effect = effect
	r.Ground = why
	r.Steps = append(r.Steps, Step{stage, effect, why})
}

func (r *Ruling) applyGuards() {
	if len(r.Grounds) == 0 {
		r.Steps = append(r.Steps, Step{stageGuard, r.Effect, domain.Ground{Message: "No guard applies."}})
		return
	}
	for _, guard := range r.Grounds {
		r.Steps = append(r.Steps, Step{stageGuard, domain.Ask, guard})
	}
	r.Effect = domain.Ask
	r.Ground = r.Grounds[0]
}

func ground(reason domain.Reason, format string, args ...any) domain.Ground {
	return domain.Ground{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// AsksIfTainted reports whether an agent's call that is allowed would not be, had its run read outside content.
func (r Ruling) AsksIfTainted() bool { return r.Class != domain.ClassRead || len(r.Hosts) > 0 }
