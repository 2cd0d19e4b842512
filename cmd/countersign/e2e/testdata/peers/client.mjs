// An official TypeScript MCP client, driven by lines of JSON: node client.mjs old|new URL KEY
import { createInterface } from "node:readline";

const [revision, url, key] = process.argv.slice(2);
const { Client, StreamableHTTPClientTransport } =
  revision === "new"
    ? await import("@modelcontextprotocol/client")
    : {
        ...(await import("@modelcontextprotocol/sdk/client/index.js")),
        ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
      };

const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode: "auto" } });
const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { Authorization: `Bearer ${key}` } } });
await client.connect(transport);
const { tools } = await client.listTools();
console.log(JSON.stringify({ revision: transport.protocolVersion, tools: tools.map((tool) => tool.name) }));

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await client.callTool(JSON.parse(line))));
}
await client.close();
