// Uses Moot's MCP server with the TypeScript SDK's tasks extension, and prints what it saw.
// Arguments: a URL or a command.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { TasksClientExtension } from "@modelcontextprotocol/client/ext/tasks";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const target = process.argv.slice(1);
const tasks = new TasksClientExtension();
const client = new Client(
  { name: "peer", version: "1.0.0" },
  { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode: { pin: "2026-07-28" } }, extensions: [tasks] },
);
await client.connect(
  URL.canParse(target[0])
    ? new StreamableHTTPClientTransport(new URL(target[0]))
    : new StdioClientTransport({ command: target[0], args: target.slice(1) }),
);
const seen = { offered: Object.keys(client.getServerCapabilities().extensions) };
const ask = (given) => tasks.callTool({ name: "ask", arguments: given });

// The second run is queued behind the first in their thread, so both outlast the call.
const thread = `tasks ${process.pid}`;
const { task: held } = await ask({ request: "hold", thread });
const { task: queued } = await ask({ request: "order", thread });
seen.message = (await tasks.get(held.taskId)).statusMessage;
await tasks.cancel(held.taskId);
seen.held = (await tasks.waitFor(held.taskId)).status;

const onUpdate = async ({ inputRequests = {} }) => {
  for (const [key, { params }] of Object.entries(inputRequests)) {
    seen.question = params.message;
    await tasks.update(queued.taskId, { [key]: { action: "accept", content: { answer: "A-17" } } });
  }
};
seen.answer = (await tasks.waitFor(queued.taskId, { onUpdate, pollIntervalMs: 50 })).result.structuredContent.answer;

await client.close();
console.log(JSON.stringify(seen));
