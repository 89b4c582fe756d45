"""A run as a tool result.

Some clients show the model only the text and others only the structured part, so each is enough alone. Both together
stay under the 25,000 tokens at which clients cut a result.
"""

from collections.abc import Sequence
from typing import Any

from mcp.types import CallToolResult, ContentBlock, ResourceLink, TextContent
from pydantic_core import to_json

from moot_coordinator.directory import AgentInfo
from moot_coordinator.runs.view import Run
from moot_coordinator.spec import unknown
from moot_protocol.tasks import Refusal

# All in bytes of JSON, which follow tokens more closely than characters do.
_PAGE = 16_000
_PART = 4_000
_LIST = 20_000
DATA = "@data"


def file_uri(run_id: str, index: int) -> str:
    return f"moot://runs/{run_id}/files/{index}"


def error_result(message: str) -> CallToolResult:
    message = _cut(message, _PAGE)
    return CallToolResult(
        content=[TextContent(text=message)], structured_content={"error": {"message": message}}, is_error=True
    )


def run_result(run: Run, *, caller_approves: bool, offset: int = 0, step: str | None = None) -> CallToolResult:
    whole = _text_of(run, step)
    if offset > len(whole):
        raise Refusal(f"The text has only {len(whole):,} characters. Use the next_offset of the last page.")
    page = _fitting(whole[offset:], _PAGE)
    next_offset = offset + len(page) if offset + len(page) < len(whole) else None
    advice = _advice(run, caller_approves)
    if next_offset:
        where = f"step={step!r}, " if step else ""
        advice = (
            f"The text was cut at {next_offset:,} of {len(whole):,} characters. "
            f"Call get_run with this run_id, {where}offset={next_offset} to read on."
        )
    shown = _brief(run)
    shown.update(answer=page, next_offset=next_offset)
    if len(to_json(run.data)) > _PART:
        shown["data"], advice = None, f"{advice} Its data is too long to show: get_run with step={DATA!r} reads it."
    shown["next"] = advice
    lines = [f"Failed ({run.error.code}): {shown['error']['message']}"] if run.error else []
    lines += [f"Partial: {gap}" for gap in shown["gaps"]]
    lines += [f"Open {q['kind']} {q['id']} from {q['agent'] or 'the flow'}: {q['text']}" for q in shown["questions"]]
    lines += [f"File {file['name']}: {file['uri']}" for file in shown["files"]]
    lines += [f"run_id: {run.run_id}, thread: {run.thread}, status: {run.status}", f"Next: {advice}"]
    footer = "\n".join(lines)
    content: list[ContentBlock] = [TextContent(text=f"{page}\n\n---\n{footer}" if page else footer)]
    content += [ResourceLink(name=f["name"], uri=f["uri"], mime_type=f["media_type"]) for f in shown["files"]]
    return CallToolResult(content=content, structured_content=shown, is_error=run.status == "failed")


def _text_of(run: Run, step: str | None) -> str:
    if step is None:
        return run.answer
    if step == DATA:
        return to_json(run.data).decode()
    found = next((each for each in reversed(run.steps) if step in (each.path, each.agent)), None)
    if found is None:
        raise Refusal(f"This run has an {unknown('step', step[:200], [each.path for each in run.steps])}")
    return found.error.message if found.error else found.text


def _brief(run: Run) -> dict[str, Any]:
    """The run without its memory and its steps' texts, and with every list and text of bounded size."""
    inline = {"uri"}
    shown = run.model_dump(
        mode="json",
        exclude={
            "memory": True,
            "answer": True,
            "steps": {"__all__": {"text", "artifacts"}},
            "files": {"__all__": inline},
        },
    )
    for index, (file, entry) in enumerate(zip(run.files, shown["files"], strict=True)):
        entry["uri"] = file_uri(run.run_id, index) if file.base64 is not None or len(file.uri) > 2000 else file.uri
    shown["request"] = _cut(run.request, 500)
    for key, room in (
        ("steps", _PART),
        ("questions", _PART + 500),
        ("routing", 1500),
        ("files", 2500),
        ("states", 500),
        ("gaps", 500),
    ):
        entries = _leading([_clipped(entry, _PART if key == "questions" else 400) for entry in shown[key]], room)
        if len(entries) < len(shown[key]):
            shown[f"more_{key}"] = len(shown[key]) - len(entries)
        shown[key] = entries
    shown["error"] = _clipped(shown["error"], _PART)
    return shown


def _advice(run: Run, caller_approves: bool) -> str:
    if any(question.kind == "question" or caller_approves for question in run.questions):
        return "Put the open question to the user, then call answer with this run_id, its question_id and their words."
    if run.questions:
        command = f"moot answer {run.run_id} yes --question {run.questions[0].id}"
        return f"Only a person can approve this. Ask them to run `{command}`, then call get_run with this run_id."
    if run.status == "working":
        return "It is still running. Call get_run with this run_id to wait for the answer. Do not ask again."
    if run.error and run.error.code in ("no_agent", "thread_busy", "rejected"):
        return "Do as the error says, or tell the user."
    if run.status != "completed" or run.partial:
        return "Call retry with this run_id to redo only what did not succeed, or tell the user."
    return "The run is done. To follow up, call ask with this thread."


def agents_result(agents: Sequence[AgentInfo]) -> CallToolResult:
    share = max(100, _LIST // max(1, len(agents)) // 3)
    entries = [
        {
            "name": agent.name,
            "description": _cut(agent.description, share),
            "skills": _leading(
                [{"name": _cut(s.name, 100), "description": _cut(s.description, 300)} for s in agent.skills], 2 * share
            ),
            "status": agent.status,
            "reason": agent.reason,
        }
        for agent in agents
    ]
    shown = _leading(entries, _LIST)
    lines = [f"- {a['name']} ({a['status']}): {a['description']} {a['reason'] or ''}".rstrip() for a in shown]
    more = f" {len(agents) - len(shown)} more agents are not shown." if len(shown) < len(agents) else ""
    return _listing("agents", shown, lines, f"Call ask with a request, and `to` if one agent should take it.{more}")


def runs_result(runs: Sequence[Run]) -> CallToolResult:
    keys = {"run_id", "thread", "status", "partial", "request", "started", "ended", "questions", "error"}
    shown = _leading([_clipped(run.model_dump(mode="json", include=keys), 200) for run in runs], _LIST)
    lines = [f"- {run['run_id']} ({run['status']}, thread {run['thread']}): {run['request']}" for run in shown]
    return _listing("runs", shown, lines, "Call get_run with a run_id to read one.")


def _listing(key: str, entries: list[Any], lines: list[str], advice: str) -> CallToolResult:
    text = "\n".join([*(lines or [f"There are no {key}."]), f"Next: {advice}"])
    return CallToolResult(content=[TextContent(text=text)], structured_content={key: entries, "next": advice})


def _fitting(text: str, room: int) -> str:
    page = text[:room]
    while (size := len(to_json(page))) > room:
        page = page[: len(page) * room // size - 1]
    return page


def _cut(text: str, room: int) -> str:
    return text if len(kept := _fitting(text, room)) == len(text) else f"{kept}…"


def _clipped(value: Any, room: int) -> Any:
    if isinstance(value, dict):
        return {key: item if key == "uri" else _clipped(item, room) for key, item in value.items()}
    if isinstance(value, list):
        return [_clipped(item, room) for item in value[:10]]
    return _cut(value, room) if isinstance(value, str) else value


def _leading(entries: list[Any], room: int) -> list[Any]:
    for count, entry in enumerate(entries):
        room -= len(to_json(entry))
        if room < 0:
            return entries[:count]
    return entries
