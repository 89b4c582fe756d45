// An agent on the JavaScript SDK. Its one argument is the binding that its card offers.
import { once } from "node:events";
import { AgentCard, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from "@a2a-js/sdk";
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from "@a2a-js/sdk/server";
import { UserBuilder, agentCardHandler, jsonRpcHandler, restHandler } from "@a2a-js/sdk/server/express";
import express from "express";

const held = new Map();

const executor = {
  async execute({ taskId, contextId, task, userMessage }, bus) {
    const status = (state, text) => {
      const message = text && { messageId: crypto.randomUUID(), role: "ROLE_AGENT", parts: [{ text }] };
      const update = { taskId, contextId, status: { state: `TASK_STATE_${state}`, message } };
      bus.publish(AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON(update)));
    };
    const write = (text, append) => {
      const update = { taskId, contextId, append, artifact: { artifactId: "answer", parts: [{ text }] } };
      bus.publish(AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON(update)));
    };
    const text = userMessage.parts[0].content.value;
    bus.publish(AgentEvent.task(task ?? Task.fromJSON({ id: taskId, contextId, status: { state: "TASK_STATE_SUBMITTED" } })));
    if (text === "order") return status("INPUT_REQUIRED", "Which order?");
    status("WORKING", "thinking");
    if (text === "hold") {
      await new Promise((release) => held.set(taskId, release));
      console.error("stopped holding");
      return status("CANCELED");
    }
    write(task ? "refunded " : "did ", false);
    write(text, true);
    status("COMPLETED");
  },
  async cancelTask(taskId) {
    held.get(taskId)();
  },
};

const binding = process.argv[1];
const app = express();
const server = app.listen(0, "127.0.0.1");
await once(server, "listening");
const url = `http://127.0.0.1:${server.address().port}`;
const card = AgentCard.fromJSON({
  name: "Odd jobs",
  description: "Does odd jobs.",
  version: "1.0.0",
  capabilities: { streaming: true },
  supportedInterfaces: [{ url: `${url}/a2a`, protocolBinding: binding, protocolVersion: "1.0" }],
  defaultInputModes: ["text/plain"],
  defaultOutputModes: ["text/plain"],
});
const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), executor);
const handler = binding === "JSONRPC" ? jsonRpcHandler : restHandler;
app.use("/.well-known/agent-card.json", agentCardHandler({ agentCardProvider: requestHandler }));
app.use("/a2a", handler({ requestHandler, userBuilder: UserBuilder.noAuthentication }));
console.error(`running on ${url} `);
