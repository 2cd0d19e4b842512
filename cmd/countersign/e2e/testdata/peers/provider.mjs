// A real OpenID provider on loopback. It prints its issuer. Whoever signs in types their own claims, as JSON.
// Claims under "forge" are written into the ID token after the provider has made it.
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { decodeJwt, exportJWK, generateKeyPair, SignJWT } from "jose";
import Provider from "oidc-provider";

const server = createServer();
await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
const issuer = `http://127.0.0.1:${server.address().port}`;
const { privateKey } = await generateKeyPair("RS256", { extractable: true });
const accounts = new Map();

const provider = new Provider(issuer, {
  clients: [{ client_id: "countersign", client_secret: "sesame", redirect_uris: [process.argv[2]] }],
  jwks: { keys: [{ ...(await exportJWK(privateKey)), kid: "one" }] },
  claims: { email: ["email", "email_verified"], profile: ["name"], groups: ["groups"] },
  pkce: { required: () => true },
  features: { devInteractions: { enabled: false } },
  ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
  findAccount: (_, accountId) => ({ accountId, claims: () => accounts.get(accountId) }),
});

provider.use(async (ctx, next) => {
  await next();
  const made = ctx.body?.id_token && decodeJwt(ctx.body.id_token);
  const forge = made && accounts.get(made.sub).forge;
  if (forge) ctx.body.id_token = await new SignJWT({ ...made, ...forge }).setProtectedHeader({ alg: "RS256", kid: "one" }).sign(privateKey);
});

async function signIn(request, response) {
  if (request.method === "GET") {
    response.setHeader("Content-Type", "text/html");
    return response.end('<form method="post"><input id="claims" name="claims"><button id="enter">Sign in</button></form>');
  }
  const claims = JSON.parse(new URLSearchParams(await text(request)).get("claims"));
  accounts.set(claims.sub, claims);
  const grant = new provider.Grant({ accountId: claims.sub, clientId: "countersign" });
  grant.addOIDCScope((await provider.interactionDetails(request, response)).params.scope);
  await provider.interactionFinished(request, response, { login: { accountId: claims.sub }, consent: { grantId: await grant.save() } });
}

const serve = provider.callback();
server.on("request", (request, response) => (request.url.startsWith("/interaction/") ? signIn : serve)(request, response));
console.log(issuer);
