// An official TypeScript MCP client that is given only a URL: node app.mjs old|new URL
// It prints the page to sign in at, reads the address that this led back to, and prints its tools.
import { createInterface } from "node:readline/promises";

const [revision, url] = process.argv.slice(2);
const { Client, StreamableHTTPClientTransport } =
  revision === "new"
    ? await import("@modelcontextprotocol/client")
    : {
        ...(await import("@modelcontextprotocol/sdk/client/index.js")),
        ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
      };

const kept = {};
const redirectUrl = "http://localhost:1/back";
const authProvider = {
  redirectUrl,
  clientMetadata: { client_name: "TypeScript", redirect_uris: [redirectUrl], token_endpoint_auth_method: "client_secret_post" },
  clientInformation: () => kept.client,
  saveClientInformation: (client) => void (kept.client = client),
  tokens: () => kept.tokens,
  saveTokens: (tokens) => void (kept.tokens = tokens),
  codeVerifier: () => kept.verifier,
  saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
  discoveryState: () => kept.discovery,
  saveDiscoveryState: (state) => void (kept.discovery = state),
  redirectToAuthorization: (page) => console.log(String(page)),
};
const newClient = () => new Client({ name: "test", version: "1" }, { versionNegotiation: { mode: "auto" } });
const newTransport = () => new StreamableHTTPClientTransport(new URL(url), { authProvider });

const first = newTransport();
await newClient().connect(first).catch(() => {}); // it is not signed in yet
const lines = createInterface({ input: process.stdin });
const { searchParams } = new URL(await lines.question(""));
await first.finishAuth(revision === "new" ? searchParams : searchParams.get("code"));

kept.tokens.access_token = "lapsed"; // so that it has to refresh
const client = newClient();
await client.connect(newTransport());
console.log((await client.listTools()).tools.map((tool) => tool.name).join());
await client.close();
lines.close();
