"""A coding agent on the ACP SDK, which follows a script. `command(...)` is what goes after `acp:` in a team.

A script is a list of steps, given to `command` or put in a request with `script(...)`. With neither, the agent says
"Heard: " and its prompt. Each step is a dict with one of these keys:

    say, think: TEXT        A chunk of its reply, or of its thoughts.
    show: BLOCK             A chunk that is any content block, as on the wire.
    plan: [TEXT, ...]
    cat: PATH               Says what the file holds.
    write: PATH, text       Writes without asking.
    edit: PATH, text        Asks, with the diff in an earlier update, then writes. Says "edited" or "edit refused".
    run: LINE               Asks, then runs it in a shell. Says its output or "run refused".
    ask: TOOL_CALL          Asks about any call, as on the wire. Says "allowed" or "refused".
    tell: WHAT              Says its `pid`, `cwd`, `session`, `model`, `prompt`, `prompts`, `blocks` or a `$VARIABLE`.
    use: TOKENS, cost       Adds to the session's running totals.
    sleep: SECONDS
    stop: REASON
    fail: MESSAGE, code
    exit: CODE

A file that `command` names counts as one that the team runs, so an edit of it needs approval. `script` avoids that.
A step that asks may have `options`, the kinds that it offers, and `quit: true` to end the turn if it is refused.
Told that a person has answered, it takes its script up again at the step that asked.
"""

import asyncio
import json
import os
import re
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

_KINDS = ["allow_always", "allow_once", "reject_always", "reject_once"]


def command(*steps, sessions=None, loads=True, signed_in=True, images=True):
    """It keeps its sessions, and a `log` of the choices made for it, in `sessions` or else in MOOT_HOME/scripted."""
    options = {"steps": steps, "sessions": sessions and str(sessions), "loads": loads, "signed_in": signed_in}
    return [sys.executable, __file__, json.dumps(options | {"images": images})]


def script(*steps):
    return f"<script>{json.dumps(steps)}</script>"


def _chunk(kind, text):
    model = schema.AgentMessageChunk if kind == "message" else schema.AgentThoughtChunk
    return model(session_update=f"agent_{kind}_chunk", content={"type": "text", "text": text})


class Scripted:
    def __init__(self, options):
        self.options = options
        self.store = Path(options["sessions"] or Path(os.environ.get("MOOT_HOME", tempfile.gettempdir()), "scripted"))
        self.store.mkdir(parents=True, exist_ok=True)
        self.model = "small"

    def on_connect(self, client):
        self.client = client

    async def initialize(self, protocol_version, **_):
        capabilities = {"loadSession": self.options["loads"], "promptCapabilities": {"image": self.options["images"]}}
        ways = [{"id": "login", "name": "Log in", "description": "Run `scripted login`"}]
        return schema.InitializeResponse(protocol_version=1, agent_capabilities=capabilities, auth_methods=ways)

    def _models(self):
        choices = [{"value": name, "name": name.title()} for name in ("small", "large")]
        option = {"id": "m", "name": "Model", "category": "model", "type": "select", "options": choices}
        return [option | {"currentValue": self.model}]

    async def new_session(self, cwd, **_):
        if not self.options["signed_in"]:
            raise acp.RequestError.auth_required()
        self.id = uuid.uuid4().hex
        self.session = {"cwd": cwd, "prompts": [], "left": [], "tokens": 0, "cost": 0}
        self._save()
        return schema.NewSessionResponse(session_id=self.id, config_options=self._models())

    async def load_session(self, cwd, session_id, **_):
        file = self.store / f"{session_id}.json"
        if not file.exists() or json.loads(file.read_text())["cwd"] != cwd:
            raise acp.RequestError.session_not_found(session_id)
        self.id, self.session = session_id, json.loads(file.read_text())
        await self._send(_chunk("message", "REPLAYED"))
        return schema.LoadSessionResponse(config_options=self._models())

    async def set_config_option(self, config_id, session_id, value, **_):
        self.model = value
        return schema.SetSessionConfigOptionResponse(config_options=self._models())

    async def cancel(self, session_id, **_):
        self._log("cancel")
        self.working.cancel()

    async def prompt(self, session_id, prompt, **_):
        self.blocks = [block.model_dump(by_alias=True, exclude_none=True) for block in prompt]
        text = "\n".join(block.get("text", "") for block in self.blocks)
        self.session["prompts"].append(text)
        self.working = asyncio.create_task(self._follow(self._steps(text)))
        await asyncio.wait([self.working])
        return schema.PromptResponse(stop_reason="cancelled" if self.working.cancelled() else self.working.result())

    def _steps(self, text):
        scripts = re.findall("<script>(.*?)</script>", text)
        if scripts:
            return json.loads(scripts[-1])
        if "They approved it" in text:
            return self.session["left"]
        if "refused" in text and self.session["left"]:
            return self.session["left"][1:]
        return self.options["steps"] or [{"say": f"Heard: {text}"}]

    async def _follow(self, steps):
        for number, step in enumerate(steps):
            self.session["left"] = steps[number:]
            self._save()
            stop = await getattr(self, f"_{next(iter(step))}")(**step)
            if stop:
                return stop
        self.session["left"] = []
        self._save()
        return "end_turn"

    def _save(self):
        (self.store / f"{self.id}.new").write_text(json.dumps(self.session))
        (self.store / f"{self.id}.new").replace(self.store / f"{self.id}.json")

    def _log(self, line):
        with (self.store / "log").open("a") as log:
            print(line, file=log)

    async def _send(self, update):
        await self.client.session_update(session_id=self.id, update=update)

    async def _say(self, say):
        await self._send(_chunk("message", say))

    async def _show(self, show):
        await self._send(schema.AgentMessageChunk(session_update="agent_message_chunk", content=show))

    async def _think(self, think):
        await self._send(_chunk("thought", think))

    async def _plan(self, plan):
        entries = [{"content": text, "priority": "high", "status": "pending"} for text in plan]
        await self._send(schema.AgentPlanUpdate(session_update="plan", entries=entries))

    async def _cat(self, cat):
        await self._say(Path(cat).read_text() if Path(cat).exists() else f"no {cat}")

    async def _write(self, write, text):
        Path(write).parent.mkdir(parents=True, exist_ok=True)
        Path(write).write_text(text)

    async def _is_allowed(self, call, options=_KINDS):
        call_id = self.call_id = uuid.uuid4().hex
        await self._send(schema.ToolCallStart(session_update="tool_call", tool_call_id=call_id, **call))
        offered = [schema.PermissionOption(option_id=str(n), name=kind, kind=kind) for n, kind in enumerate(options)]
        response = await self.client.request_permission(
            session_id=self.id, tool_call=schema.ToolCallUpdate(tool_call_id=call_id), options=offered
        )
        chosen = options[int(response.outcome.option_id)] if response.outcome.outcome == "selected" else "cancelled"
        self._log(chosen)
        return chosen.startswith("allow")

    async def _ask(self, ask, options=_KINDS, quit=False):
        allowed = await self._is_allowed({"title": "A call"} | ask, options)
        if quit and not allowed:
            return "cancelled"
        return await self._say("allowed" if allowed else "refused")

    async def _edit(self, edit, text, options=_KINDS, quit=False):
        path = Path.cwd() / edit
        diff = {"type": "diff", "path": str(path), "oldText": path.read_text() if path.exists() else None}
        call = {"title": f"Edit {path}", "kind": "edit", "content": [diff | {"newText": text}]}
        if await self._is_allowed(call, options):
            await self._write(edit, text)
            return await self._say("edited")
        return "cancelled" if quit else await self._say("edit refused")

    async def _run(self, run, options=_KINDS, quit=False):
        if await self._is_allowed({"title": run, "kind": "execute", "rawInput": {"command": run}}, options):
            shell = await asyncio.create_subprocess_shell(run, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
            output, _ = await shell.communicate()
            status = "failed" if shell.returncode else "completed"
            await self._send(
                schema.ToolCallProgress(session_update="tool_call_update", tool_call_id=self.call_id, status=status)
            )
            return await self._say(output.decode().strip() or "ran")
        return "cancelled" if quit else await self._say("run refused")

    async def _tell(self, tell):
        prompts = self.session["prompts"]
        facts = {"pid": os.getpid(), "cwd": Path.cwd(), "session": self.id, "model": self.model}
        facts |= {"prompt": prompts[-1], "prompts": json.dumps(prompts), "blocks": json.dumps(self.blocks)}
        await self._say(os.environ.get(tell[1:], "unset") if tell.startswith("$") else str(facts[tell]))

    async def _use(self, use, cost=0):
        self.session["tokens"] += use
        self.session["cost"] += cost
        totals = {"cumulativeUsage": {"totalTokens": self.session["tokens"]}}
        totals["cost"] = {"amount": self.session["cost"], "currency": "USD"}
        await self._send(schema.UsageUpdate(session_update="usage_update", used=use, size=200_000, **totals))

    async def _sleep(self, sleep):
        await asyncio.sleep(sleep)

    async def _stop(self, stop):
        return stop

    async def _fail(self, fail, code=-32603):
        raise acp.RequestError(code, fail)

    async def _exit(self, exit):
        print("Out of memory", file=sys.stderr, flush=True)
        os._exit(exit)


if __name__ == "__main__":
    sys.path.pop(0)  # Its neighbours, such as mcp.py, would hide the packages of those names.
    import acp
    from acp import schema

    asyncio.run(acp.run_agent(Scripted(json.loads(sys.argv[1]))))
