package hosted

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/internal/schema"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/secret"
)

// This file tells a model of tools in a form that its provider takes.

const (
	// OpenAI refuses a request with more, and so do many who follow its API.
	maxOpenAITools = 128
	// Anthropic refuses a whole request over one argument whose name is longer, or has other characters.
	maxArgumentName = 64
)

var unfitForAName = regexp.MustCompile(`[^a-zA-Z0-9_.-]+`)

func (s Setup) offerOf(tool domain.Tool) Offer {
	definition := tool.Pinned.Value()
	offer := Offer{
		Tool:        tool.Name,
		Description: definition.At("description").Text,
		Schema:      schema.Flat(schema.Repair(definition.At("inputSchema"))),
	}
	if s.API != domain.APIAnthropic && !strings.Contains(strings.ToLower(s.Model), "claude") {
		return offer
	}
	offer.Renamed = map[string]string{}
	offer.Schema = schema.RenameProperties(offer.Schema, func(name string) string {
		if name != "" && len(name) <= maxArgumentName && !unfitForAName.MatchString(name) {
			return name
		}
		fit := fmt.Sprintf(
			"%.57s_%.6s", strings.Trim(unfitForAName.ReplaceAllString(name, "_"), "_"), secret.Hash(name),
		)
		offer.Renamed[fit] = name
		return fit
	})
	return offer
}

// withTrueNames gives a call's arguments as its tool names them. It is those that are judged, shown and run.
func (s Setup) withTrueNames(call Call) string {
	at := slices.IndexFunc(s.Tools, func(offer Offer) bool { return offer.Tool == call.Tool && len(offer.Renamed) > 0 })
	if at < 0 {
		return call.Args
	}
	args, err := exact.Parse([]byte(call.Args))
	if err != nil {
		return call.Args // the gate says what is wrong with them
	}
	rename(args, s.Tools[at].Renamed)
	return args.String()
}

func rename(value exact.Value, names map[string]string) {
	for i, field := range value.Fields {
		if name, renamed := names[field.Name]; renamed {
			value.Fields[i].Name = name
		}
		rename(field.Value, names)
	}
	for _, item := range value.Items {
		rename(item, names)
	}
}

// TooManyTools says what to change, if the agent can reach more tools than its provider is likely to take.
func TooManyTools(snapshot *policy.Snapshot, agent domain.Agent) string {
	owners := snapshot.Owners()
	if !agent.HasModel() || snapshot.Models[agent.Connection].API == domain.APIAnthropic ||
		len(snapshot.Tools) <= maxOpenAITools ||
		len(owners) == 0 {
		return ""
	}
	tools := slices.DeleteFunc(
		snapshot.Offered(domain.Caller{Person: owners[0].Email, Agent: agent.Name}, policy.Run{}),
		func(tool policy.Target) bool { return !tool.Callable() },
	)
	if len(tools) <= maxOpenAITools {
		return ""
	}
	return fmt.Sprintf(
		"It can reach %d tools, and OpenAI and many compatible servers refuse a run with more than %d. "+
			"Limit it to some modules or skills, or switch tools off.",
		len(tools),
		maxOpenAITools,
	)
}
