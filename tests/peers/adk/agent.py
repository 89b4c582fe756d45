"""An ADK agent as its users write and serve one, with a script in place of the model."""

import asyncio
import socket
import sys

import uvicorn
from google.adk.a2a.utils.agent_to_a2a import to_a2a
from google.adk.agents import LlmAgent
from google.adk.models import BaseLlm, LlmResponse
from google.adk.tools import request_input
from google.genai.types import ModelContent, Part


async def hold():
    """Waits for ever."""
    try:
        await asyncio.Event().wait()
    finally:
        print("stopped holding", file=sys.stderr)


class Script(BaseLlm):
    model: str = "script"

    async def generate_content_async(self, llm_request, stream=False):
        last = llm_request.contents[-1].parts[0]
        if last.function_response:
            (answer,) = last.function_response.response.values()
            parts = [Part(text=f"refunded {answer}")]
        elif last.text == "order":
            parts = [Part.from_function_call(name=request_input.name, args={"message": "Which order?"})]
        elif last.text == "hold":
            parts = [Part(text="thinking"), Part.from_function_call(name="hold", args={})]
        else:
            parts = [Part(text=f"did {last.text}")]
        yield LlmResponse(content=ModelContent(parts))


listener = socket.create_server(("127.0.0.1", 0))
port = listener.getsockname()[1]
agent = LlmAgent(name="odd_jobs", description="Does odd jobs.", model=Script(), tools=[request_input, hold])
app = to_a2a(agent, host="127.0.0.1", port=port)
print(f"running on http://127.0.0.1:{port} ", file=sys.stderr)
uvicorn.Server(uvicorn.Config(app, access_log=False)).run([listener])
