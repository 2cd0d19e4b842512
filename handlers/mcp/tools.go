package mcp

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/handlers/problem"
)

// toolList stands in for the SDK's, whose types would respell a schema's numbers and add hints of their own.
type toolList struct {
	result
	sdk.Cacheable
	Tools []exact.Value `json:"tools"`
}

func (s *Server) listTools(ctx context.Context, request *sdk.ListToolsRequest) (sdk.Result, error) {
	offered, err := s.Gate.Offered(ctx, visitOf(request).actor)
	if err != nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: problem.Shown(ctx, err).Message}
	}
	list := &toolList{result: resultFor(request), Cacheable: sdk.Cacheable{CacheScope: "private"}, Tools: []exact.Value{}}
	for _, tool := range offered {
		list.Tools = append(list.Tools, publish(tool.Tool))
	}
	return list, nil
}

var anyObject, _ = exact.Parse([]byte(`{"type":"object"}`))

// publish gives the pinned definition under the tool's published name.
func publish(tool domain.Tool) exact.Value {
	definition := tool.Pinned.Value()
	set := func(name string, value exact.Value) {
		others := slices.DeleteFunc(definition.Fields, func(field exact.Field) bool { return field.Name == name })
		definition.Fields = append([]exact.Field{{Name: name, Value: value}}, others...)
	}
	// Strict clients throw away the whole list over one such tool. Its calls are still checked against its own schema.
	if definition.At("inputSchema", "type").Text != "object" {
		set("inputSchema", anyObject)
	}
	set("name", exact.Value{Kind: exact.String, Text: publishedName(tool.Name)})
	return definition
}

// Model APIs take only these characters in a name, and no more than 64 of them.
var unfit = regexp.MustCompile(`[^A-Za-z0-9_-]`)

const maxNameLength = 64

// publishedName is module__name. Where that would be unfit, a hash keeps it apart from every other.
func publishedName(tool domain.ToolName) string {
	name := string(tool.Module()) + "__" + tool.Short()
	if len(name) <= maxNameLength && !unfit.MatchString(name) {
		return name
	}
	return fmt.Sprintf("%.55s_%.8s", unfit.ReplaceAllString(name, "_"), secret.Hash(string(tool)))
}

// toolNamed finds a connector's tool whether or not the key can reach it, so that a denial is explained and logged.
func (s *Server) toolNamed(ctx context.Context, published string) (domain.ToolName, error) {
	name := domain.ToolName(strings.Replace(published, "__", ".", 1)) // no module has __ in its name
	if policy.Resolve(s.Snapshots.Cached().Workspace, name).Served() {
		return name, nil
	}
	snapshot, err := s.Snapshots.Fresh(ctx)
	if err != nil {
		return "", err
	}
	for listed := range snapshot.Tools {
		if publishedName(listed) == published {
			name = listed
		}
	}
	if !policy.Resolve(snapshot.Workspace, name).Relayed() {
		return "", &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: fmt.Sprintf("There is no tool named %.200q.", published)}
	}
	return name, nil
}
