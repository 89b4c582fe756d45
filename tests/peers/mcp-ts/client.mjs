// Uses the MCP door with a TypeScript SDK, and prints what it saw.
// Arguments: the package, the protocol version, and a URL or a command.
const [sdk, version, ...target] = process.argv.slice(1);
const paths = {
  sdk: ["sdk/client/index.js", "sdk/client/stdio.js", "sdk/client/streamableHttp.js", "sdk/types.js"],
  client: ["client", "client/stdio"],
}[sdk];
const mcp = Object.assign({}, ...(await Promise.all(paths.map((path) => import(`@modelcontextprotocol/${path}`)))));

const client = new mcp.Client(
  { name: "peer", version: "1.0.0" },
  {
    capabilities: { elicitation: { form: {} } },
    versionNegotiation: { mode: version === "2025-11-25" ? "legacy" : { pin: version } },
  },
);
const seen = {};
client.setRequestHandler(sdk === "sdk" ? mcp.ElicitRequestSchema : "elicitation/create", async ({ params }) => {
  seen.question = params.message;
  return { action: "accept", content: { answer: "A-17" } };
});
const transport = URL.canParse(target[0])
  ? new mcp.StreamableHTTPClientTransport(new URL(target[0]))
  : new mcp.StdioClientTransport({ command: target[0], args: target.slice(1) });
// The older package tells only its transport which version was agreed.
const tellTransport = transport.setProtocolVersion?.bind(transport);
transport.setProtocolVersion = (agreed) => {
  seen.version = agreed;
  tellTransport?.(agreed);
};
await client.connect(transport);
seen.version ??= client.getNegotiatedProtocolVersion();

const call = (name, given, options) =>
  client.callTool({ name, arguments: given }, ...(sdk === "sdk" ? [undefined, options] : [options]));
const run = async (...given) => (await call(...given)).structuredContent;

seen.tools = (await client.listTools()).tools.map((tool) => tool.name);
seen.answer = (await run("ask", { request: "order" })).answer;
const [, link] = (await call("ask", { request: "file" })).content;
seen.file = (await client.readResource({ uri: link.uri })).contents[0].blob;

const thinking = Promise.withResolvers();
const holding = run("ask", { request: "hold" }, { onprogress: ({ message }) => /thinking/.test(message) && thinking.resolve(message) });
seen.progress = await thinking.promise;
await call("cancel", { run_id: (await run("list_runs", {})).runs[0].run_id });
seen.held = (await holding).status;

await client.close();
console.log(JSON.stringify(seen));
