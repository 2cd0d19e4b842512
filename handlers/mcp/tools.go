package mcp

import (
	"context"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/policy"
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
	// Strict clients throw away the whole list over one such tool. Its calls are still checked against its own schema.
	if definition.At("inputSchema", "type").Text != "object" {
		definition = definition.With("inputSchema", anyObject)
	}
	return definition.With("name", exact.Text(tool.Name.Published())).With("inputSchema", withoutHeaders(definition.At("inputSchema")))
}

// withoutHeaders drops a schema's wishes to have arguments repeated as HTTP headers. Those are for the hop to its own server.
func withoutHeaders(schema exact.Value) exact.Value {
	if schema.At("x-mcp-header").Kind == exact.String {
		schema = schema.Without("x-mcp-header")
	}
	for i, field := range schema.Fields {
		schema.Fields[i].Value = withoutHeaders(field.Value)
	}
	return schema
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
	name = snapshot.Unpublished(published)
	if !policy.Resolve(snapshot.Workspace, name).Relayed() {
		return "", &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: fmt.Sprintf("There is no tool named %.200q.", published)}
	}
	return name, nil
}
