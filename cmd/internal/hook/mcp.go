package hook

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// The tools behind Countersign get their verdict at /mcp, so the hook lets them by. Anyone can give a server
// our name, so it goes by where the client's settings say that the server is, and by what the deployment serves.

const ownServerName = "countersign"

type mcpServer struct {
	name    string
	URL     string            `json:"url" toml:"url"`
	HTTPURL string            `json:"httpUrl"`
	Headers map[string]string `json:"headers" toml:"http_headers"`
}

type mcpSettings struct {
	Servers  map[string]mcpServer   `json:"mcpServers" toml:"mcp_servers"`
	Projects map[string]mcpSettings `json:"projects" toml:"-"`
}

// mcpServers lists every entry that the client could be using in a folder, whichever of them wins.
func (c client) mcpServers(folder string) (servers []mcpServer) {
	for _, path := range c.mcpPaths(folder) {
		text, err := os.ReadFile(path)
		if err != nil {
			continue
		}
		var settings mcpSettings // of a file that is broken, the client has no servers either
		if filepath.Ext(path) == ".toml" {
			_ = toml.Unmarshal(text, &settings)
		} else if tree, err := parseSettings(text); err == nil {
			_ = decode(tree, &settings)
		}
		listed := []mcpSettings{settings}
		for project, local := range settings.Projects {
			if isIn(project, folder) {
				listed = append(listed, local)
			}
		}
		for _, settings := range listed {
			for name, server := range settings.Servers {
				server.name = name
				servers = append(servers, server)
			}
		}
	}
	return servers
}

func (c client) mcpPaths(folder string) (paths []string) {
	for _, file := range c.mcpFiles {
		if rest, found := strings.CutPrefix(file, "~/"); found {
			paths = append(paths, inHome(rest))
		} else if rest, found := strings.CutPrefix(file, "$CLIENT/"); found {
			paths = append(paths, filepath.Join(c.folder(), rest))
		} else {
			for dir, below := folder, ""; dir != below && filepath.IsAbs(dir); dir, below = filepath.Dir(dir), dir {
				paths = append(paths, filepath.Join(dir, file))
			}
		}
	}
	return paths
}

func (s server) isAt(entry mcpServer) bool {
	return strings.TrimRight(cmp.Or(entry.HTTPURL, entry.URL), "/") == s.url+"/mcp"
}

// ownTool gives the name at /mcp that the event's tool would have, if its server may be this deployment, and says
// whether that is certain.
func (h hook) ownTool() (published string, certain bool) {
	if mcp := h.event.raw.MCPContext; mcp != nil {
		if h.server.isAt(mcpServer{URL: mcp.URL}) {
			return mcp.Tool, true
		}
		return "", false
	}
	c := h.client
	rest, isMCP := strings.CutPrefix(h.event.tool, c.mcpPrefix)
	if !isMCP || c.mcpPrefix+c.mcpSeparator == "" || !strings.Contains(rest, c.mcpSeparator) {
		return "", false
	}
	servers := c.mcpServers(cmp.Or(h.event.project, h.event.cwd))
	if c.mcpSeparator == "" { // the client does not say which server it is
		if slices.ContainsFunc(servers, h.server.isAt) {
			return rest, false
		}
		return "", false
	}
	name, published, _ := strings.Cut(rest, c.mcpSeparator)
	servers = slices.DeleteFunc(servers, func(s mcpServer) bool { return s.name != name })
	switch source := h.event.raw.MCPServer.Source; {
	case slices.ContainsFunc(servers, func(s mcpServer) bool { return !h.server.isAt(s) }),
		len(servers) == 0 && name != ownServerName:
		return "", false
	case len(servers) == 0, !slices.Contains([]string{"", "user", "project", "local"}, source):
		// it was given on the command line, say
		return published, false
	default:
		return published, true
	}
}

// decideOwnTool also tells the server which run the call is about to come from,
// so that its answer taints that one alone.
func (h hook) decideOwnTool(ctx context.Context) (d decision, ours bool, err error) {
	published, certain := h.ownTool()
	if published == "" {
		return d, false, nil
	}
	got, err := h.server.send(
		ctx, "/events", &call{Event: "calling", Run: h.event.run, Tool: published, Args: h.event.args},
	)
	if certain && got.Served {
		d = decision{allow, "Countersign judges this call when it arrives."}
	}
	return d, got.Served, err
}
