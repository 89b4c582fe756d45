// The certified `oidc-provider`, which signs anybody in under the name they type. Those starting with "f" are in finance.
// Arguments: the console's redirect URI, and the access tokens' lifetime in seconds.
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import Provider from "oidc-provider";

const [callback, lifetime] = process.argv.slice(1);
const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://localhost:${server.address().port}`;

const client = { redirect_uris: [callback], grant_types: ["authorization_code", "refresh_token"] };
const provider = new Provider(issuer, {
  jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
  clients: [
    { ...client, client_id: "public", token_endpoint_auth_method: "none" },
    { ...client, client_id: "private", client_secret: "hush: 100%+" },
  ],
  scopes: ["openid", "offline_access", "team"],
  findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
  extraTokenClaims: (_, { accountId }) => ({ groups: accountId.startsWith("f") ? ["finance"] : [] }),
  issueRefreshToken: (_, client) => client.grantTypeAllowed("refresh_token"),
  pkce: { required: () => true },
  ttl: { AccessToken: Number(lifetime) },
  features: {
    registration: { enabled: true },
    resourceIndicators: {
      getResourceServerInfo: (_, audience) => ({ audience, scope: "team", accessTokenFormat: "jwt" }),
    },
  },
});
server.on("request", provider.callback());
console.error(`The provider is up at ${issuer} now`);
