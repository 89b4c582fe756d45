"""An agent on the 0.3 Python SDK. Its one argument is the binding that its card offers."""

import asyncio
import socket
import sys

import uvicorn
from a2a.server.agent_execution import AgentExecutor
from a2a.server.apps import A2ARESTFastAPIApplication, A2AStarletteApplication
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCapabilities, AgentCard, Part, TaskState, TextPart
from a2a.utils import new_task


def parts(text):
    return [Part(root=TextPart(text=text))]


class OddJobs(AgentExecutor):
    async def execute(self, context, queue):
        task, text = TaskUpdater(queue, context.task_id, context.context_id), context.get_user_input()
        if context.current_task is None:
            await queue.enqueue_event(new_task(context.message))
        if text == "order":
            await task.requires_input(task.new_agent_message(parts("Which order?")), final=True)
            return
        await task.update_status(TaskState.working, task.new_agent_message(parts("thinking")))
        if text == "hold":
            try:
                await asyncio.Event().wait()
            finally:
                print("stopped holding", file=sys.stderr)
        await task.add_artifact(parts("refunded " if context.current_task else "did "), "answer")
        await task.add_artifact(parts(text), "answer", append=True, last_chunk=True)
        await task.complete()

    async def cancel(self, context, queue):
        await TaskUpdater(queue, context.task_id, context.context_id).cancel()


binding = sys.argv[1]
listener = socket.create_server(("127.0.0.1", 0))
url = f"http://127.0.0.1:{listener.getsockname()[1]}"
card = AgentCard(
    name="Odd jobs",
    description="Does odd jobs.",
    version="1.0.0",
    url=url,
    preferred_transport=binding,
    capabilities=AgentCapabilities(streaming=True),
    default_input_modes=["text/plain"],
    default_output_modes=["text/plain"],
    skills=[],
)
application = A2AStarletteApplication if binding == "JSONRPC" else A2ARESTFastAPIApplication
app = application(card, DefaultRequestHandler(OddJobs(), InMemoryTaskStore())).build()
print(f"running on {url} ", file=sys.stderr)
uvicorn.Server(uvicorn.Config(app, access_log=False)).run([listener])
