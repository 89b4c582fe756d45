"""Following a coding agent through one call, until it has answered or needs a person."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import assert_never

from acp import schema

from moot_agents.kinds.acp import prompts
from moot_agents.kinds.acp.config import AcpConfig
from moot_agents.kinds.acp.events import PermissionRequest, ToolUpdate, file_of, merged
from moot_agents.kinds.acp.permissions import Allow, Ask, Permissions, Refuse, Verdict
from moot_agents.kinds.acp.profile import ToolCall
from moot_agents.kinds.acp.record import Work
from moot_agents.kinds.acp.session import Session
from moot_agents.processes.threads import in_thread
from moot_core import AgentError, Job, Question, Reply, Usage
from moot_core.messages import PROTECTS_MACHINE

_MOST_NUDGES = 3
_LONGEST_NOTE = 200
_CUT_SHORT = {
    "max_tokens": "The reply was cut off at the model's token limit.",
    "max_turn_requests": "The agent stopped at its limit of model requests.",
    "refusal": "The model refused to go on.",
    "cancelled": "The agent stopped by itself before it had finished.",
}
_MARKS = {"completed": "[x]", "in_progress": "[>]", "pending": "[ ]"}


class Turn:
    def __init__(self, config: AcpConfig, session: Session, job: Job, work: Work) -> None:
        self._config = config
        self._session = session
        self._job = job
        self._work = work
        self._pieces: list[str] = []
        self._settled = 0
        self._size = 0
        self._message_id: str | None = None
        self._is_new_message = False
        self._was_refused = False
        self._refused: set[str] = set()
        # The titles last told, by call. One that is still open from before a question has been told already.
        self._announced = {call_id: self._title(call) for call_id, call in session.calls.items() if session.held}
        self._usage = Usage()
        self._half_character = ""

    async def follow(self, keep_totals: Callable[[], Awaitable[None]]) -> Reply | Question:
        """A request that was held is judged again, since a link may have changed while the person thought."""
        self._say(self._work.text)
        self._end_message()
        nudges = 0
        while True:
            event = self._session.held or await self._session.events.get()
            if isinstance(event, PermissionRequest):
                question = await self._decide(event)
                if question:
                    return question
            elif isinstance(event, schema.UsageUpdate):
                if self._count_totals(event):
                    await keep_totals()
            elif not isinstance(event, asyncio.Task):
                self._hear(event)
            elif self._count_prompt(event.result()) == "cancelled" and self._was_refused and nudges < _MOST_NUDGES:
                # Some agents end their turn at a refusal, and wait to be told what to do.
                nudges += 1
                self._was_refused = False
                self._session.prompt([prompts.text_block(prompts.GO_ON)])
            else:
                return self._reply(event.result().stop_reason)

    async def interrupt(self) -> bool:
        """Stops the agent, and counts what it had used. Says whether it did stop."""
        has_stopped = await self._session.interrupt()
        await asyncio.sleep(0)  # A finished prompt joins the events in a callback.
        while not self._session.events.empty():
            event = self._session.events.get_nowait()
            if isinstance(event, schema.UsageUpdate):
                self._count_totals(event)
            elif isinstance(event, asyncio.Task) and not (event.cancelled() or event.exception()):
                self._count_prompt(event.result())
        self._count_context()
        return has_stopped

    def _hear(self, update: object) -> None:
        match update:
            case schema.AgentMessageChunk(content=schema.TextContentBlock(text=text)):
                if (update.field_meta or {}).get("reset"):  # Its model is being asked again.
                    del self._pieces[self._settled :]
                    self._is_new_message = True
                self._is_new_message |= update.message_id != self._message_id
                self._message_id = update.message_id
                self._say(self._whole_characters(text))
            case schema.AgentMessageChunk(content=content):
                self._work.files.append(file_of(content))
            case schema.ToolCallStart():
                self._check_budget()
                self._end_message()
                self._note_call(update)
            case schema.ToolCallProgress():
                self._note_call(update)
            case schema.AgentPlanUpdate(entries=entries) if entries:
                self._job.progress("Plan: " + " ".join(f"{_MARKS[each.status]} {each.content}" for each in entries))
            case schema.SessionUpdateNotice(title=title, description=description):
                self._job.progress(": ".join(filter(None, (title, description))))

    def _whole_characters(self, text: str) -> str:
        """An agent in JavaScript may cut its chunks between the two halves of an emoji, and no half can be stored."""
        text, self._half_character = self._half_character + text, ""
        if "\ud800" <= text[-1:] <= "\udbff":
            text, self._half_character = text[:-1], text[-1]
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    def _end_message(self) -> None:
        self._is_new_message = True
        self._settled = len(self._pieces)

    def _say(self, text: str) -> None:
        if not text:
            return
        if self._is_new_message and self._pieces:
            text = "\n" * (2 - self._pieces[-1][-2:].count("\n")) + text
        self._is_new_message = False
        self._size += len(text.encode(errors="replace"))
        if self._size > self._config.reply_bytes:
            raise AgentError(
                f"It wrote over {self._config.reply_bytes:,} bytes. Ask for less, or raise limits.reply_bytes.",
                code="too_large",
            )
        self._pieces.append(text)
        self._job.channel.chunk(text)

    def _note_call(self, update: ToolUpdate) -> ToolCall:
        calls, call_id = self._session.calls, update.tool_call_id
        call = calls[call_id] = merged(calls.get(call_id, ToolCall()), update)
        title = self._title(call)
        if self._announced.get(call_id) != title and (update.title or call_id not in self._announced):
            self._announced[call_id] = title
            self._job.progress(title)
        if update.status == "failed" and call_id not in self._refused:
            self._job.progress(f"Failed: {title}")
        if update.status in ("completed", "failed"):
            del calls[call_id]
        return call

    def _title(self, call: ToolCall) -> str:
        title = (call.title or call.name or call.kind).replace(f"{self._session.program.folder}/", "")
        return " ".join(title.split())[:_LONGEST_NOTE]

    async def _decide(self, request: PermissionRequest) -> Question | None:
        self._check_budget()
        self._end_message()
        call = self._note_call(request.update)
        self._session.held = request
        verdict = self._in_view_of_answers(await in_thread(self._permissions().judge, call))
        if not (isinstance(verdict, Refuse) or request.offers("allow_once")):
            verdict = Refuse("it offered no way to allow this only once")
        match verdict:
            case Ask(question):
                self._count_context()  # Its program may be gone before the answer comes.
                self._work.question, self._work.text = question, "".join(self._pieces)
                return Question(question, "approval", data=PROTECTS_MACHINE, usage=self._usage)
            case Allow():
                self._config.profile.prepare(call, self._session.program.setup)
                request.choose("allow_once")
            case Refuse(reason):
                self._job.progress(f"Refused, because {reason}: {self._title(call)}")
                self._refused.add(request.update.tool_call_id)
                self._was_refused = True
                request.choose("reject_once")
            case _:
                assert_never(verdict)
        self._session.held = None
        return None

    def _permissions(self) -> Permissions:
        program = self._session.program
        is_read_only = not (self._config.may_edit or program.copy)
        return Permissions(self._config, program.folder, (self._job.workspace, program.setup.attachments), is_read_only)

    def _in_view_of_answers(self, verdict: Verdict) -> Verdict:
        if isinstance(verdict, Ask) and verdict.question in self._work.granted:
            self._work.granted.remove(verdict.question)
            return Allow()
        if isinstance(verdict, Ask) and verdict.question in self._work.denied:
            return Refuse("a person has said no")
        return verdict

    def _count_totals(self, update: schema.UsageUpdate) -> bool:
        """Says whether they have changed."""
        before = self._session.totals
        tokens, cost = before.tokens, before.cost
        if update.cumulative_usage:
            tokens, self._session.tokens.has_totals = update.cumulative_usage.total_tokens, True
        if update.cost and update.cost.currency.upper() == "USD":
            cost = update.cost.amount
        self._session.totals = Usage(tokens, cost)
        self._session.tokens.known = update.used
        # A total that has fallen was started again.
        new_tokens = tokens - before.tokens if tokens >= before.tokens else tokens
        new_cost = cost - before.cost if cost >= before.cost else cost
        self._count(Usage(new_tokens, max(0.0, new_cost)))
        return self._session.totals != before

    def _count_prompt(self, response: schema.PromptResponse) -> str:
        self._session.tokens.known = self._session.connection.prompt_tokens or self._session.tokens.known
        self._count_context()
        return response.stop_reason

    def _count_context(self) -> None:
        """With nothing better to go by, a prompt took at least the tokens that its context held."""
        more = self._session.tokens.uncounted
        self._session.tokens.counted += more
        self._session.totals += Usage(more)  # A running total that comes later includes them.
        self._count(Usage(more))

    def _count(self, more: Usage) -> None:
        if more != Usage():
            self._usage += more
            self._job.channel.used(self._usage)

    def _check_budget(self) -> None:
        """Only as it turns to a tool, so that an answer which has been paid for is never thrown away."""
        left = self._job.channel.hints.budget
        if left is None:
            return
        tokens = self._usage.tokens + self._session.tokens.uncounted
        for used, most, key in ((tokens, left.tokens, left.key), (self._usage.cost, left.cost, left.cost_key)):
            if most is not None and used >= most:
                message = f"It stopped before it had an answer, because {key} is spent. Raise it."
                raise AgentError(message, code="over_budget")

    def _reply(self, stop_reason: str) -> Reply:
        text = "".join(self._pieces)
        reply = Reply(text, files=tuple(self._work.files), usage=self._usage)
        if stop_reason not in _CUT_SHORT:
            return reply if text.strip() or reply.files else replace(reply, gaps=("It ended its turn without a word.",))
        if not text.strip():
            raise AgentError(f"It gave no reply. {_CUT_SHORT[stop_reason]}", code="bad_reply")
        return replace(reply, gaps=(_CUT_SHORT[stop_reason],))
