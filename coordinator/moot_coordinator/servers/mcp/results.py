"""A run as a tool result.

Some clients show the model only the text and others only the structured part, so each is enough alone.
"""

import re
from functools import partial
from typing import Any

from mcp.types import CallToolResult, ContentBlock, ResourceLink, TextContent
from pydantic_core import to_json

from moot_coordinator.journal.run_view import Run, with_choices
from moot_coordinator.servers.mcp.size_limits import clipped, cut, leading, size, start_of
from moot_core import Content, File
from moot_core.config import unknown
from moot_core.decoding import decode_text
from moot_core.errors import Refusal
from moot_core.long_json import is_long

# Clients cut a result at 25,000 tokens. Emoji and rare scripts come close to a token a byte, which nothing exceeds.
RESULT_BYTES = 24_500
DATA, SHARED, WHOLE_RUN = "@data", "@shared", "@run"
FILE_URI = "moot://runs/{run_id}/files/{index}"
FILE_URI_PATTERN = re.compile(FILE_URI.format(run_id="([^/]+)", index="([0-9]{1,9})"))
LONGEST_THREAD = 200

_DATA_BYTES = 4_000  # For the data, and what that leaves for the shared state.
_SHORT_CHARACTERS = 150  # At six bytes each, these always fit, so nothing need be measured.
_ERROR_BYTES = 1_200
_PAGING_BYTES = 1_200  # For the sentence on how to read on, in both forms.
# The room for each text in a list, and for the list. With all of them full, a page still has over 500 bytes.
_LISTS = {
    "steps": (400, 3_000),
    "questions": (2_400, 3_000),
    "routing": (400, 1_000),
    "files": (500, 1_700),
    "patches": (200, 1_000),
    "states": (100, 300),
    "gaps": (400, 500),
}
_TOLD_IF_CUT = ("error", "questions", "files", "patches", "steps", "gaps")
# A client may reject the whole result for one link that is not a URI.
_SHORT_URI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]{0,20}:[!#-\[\]-~]{1,450}")


def error_result(message: str) -> CallToolResult:
    message = cut(message, RESULT_BYTES // 3)
    return CallToolResult(
        content=[TextContent(text=message)], structured_content={"error": {"message": message}}, is_error=True
    )


def run_result(run: Run, advice: str, *, offset: int = 0, step: str | None = None) -> CallToolResult:
    whole = _text_of(run, step)
    if offset > len(whole):
        raise Refusal(f"The text has only {len(whole):,} characters. Use the next_offset of the last page.")
    summary, notes = _summarize(run)
    # Whoever reads on, or reads a part, has had the first page.
    result = partial(_result, summary, [] if offset or step else _details(run, summary))
    if len(whole) < _SHORT_CHARACTERS and not offset:
        return result(whole, None, advice + notes)
    frame = result("", None, advice + notes).model_dump(mode="json", by_alias=True, exclude_none=True)
    page = start_of(whole[offset : offset + RESULT_BYTES], max(100, (RESULT_BYTES - size(frame) - _PAGING_BYTES) // 2))
    end = offset + len(page)
    if end == len(whole):
        return result(page, None, advice + notes)
    advice = (
        f"The text was cut at {end:,} of {len(whole):,} characters. "
        f"Call get_run with this run_id, {_step_argument(step)}offset={end} to read on."
    )
    return result(page, end, advice + notes)


def _step_argument(step: str | None) -> str:
    if step is None:
        return ""
    if size(repr(step)) < 300:
        return f"step={step!r}, "
    return "the same step, "


def _details(run: Run, summary: dict[str, Any]) -> list[str]:
    """The lines on what the run has besides its answer."""
    lines = [f"Partial: {gap}" for gap in summary["gaps"]]
    patches = summary.get("patches", [])
    for patch in patches:
        uri = FILE_URI.format(run_id=run.run_id, index=patch["file"])
        name = f" ({patch['name']})" if patch["name"] else ""
        lines.append(f"Patch of step {patch['step']}{name}, {patch['summary']}: {uri}")
    listed = {patch["file"] for patch in patches}
    lines += [f"File {file['name']}: {file['uri']}" for at, file in enumerate(summary["files"]) if at not in listed]
    if summary["data"] is not None and run.answer != Content.of_data(run.data).text:
        lines.append(f"Data: at step={DATA!r}")
    if run.shared:
        lines.append(f"Shared state: at step={SHARED!r}")
    return lines


def _result(
    summary: dict[str, Any], details: list[str], page: str, next_offset: int | None, advice: str
) -> CallToolResult:
    error = summary["error"]
    lines = []
    if error:
        lines.append(f"Failed ({error['code']}): {error['message']}")
    lines += details
    for question in summary["questions"]:
        words = with_choices(question["text"], question.get("choices", ()))
        about = f" about {question['about']}" if "about" in question else ""
        lines.append(f"Open {question['kind']} {question['id']} from {question['agent'] or 'the flow'}{about}: {words}")
        if "warning" in question:
            lines.append(question["warning"])
    lines.append(f"run_id: {summary['run_id']}, thread: {summary['thread']}, status: {summary['status']}")
    lines.append(f"Next: {advice}")
    text = "\n".join(lines)
    if page:
        text = f"{page}\n\n---\n{text}"
    content: list[ContentBlock] = [TextContent(text=text)]
    content += [ResourceLink(name=f["name"], uri=f["uri"], mime_type=f["media_type"]) for f in summary["files"]]
    structured = summary | {"answer": page, "next_offset": next_offset, "next": advice}
    return CallToolResult(content=content, structured_content=structured, is_error=summary["status"] == "failed")


def _text_of(run: Run, step: str | None) -> str:
    if step is None:
        return run.answer
    if step == DATA:
        return to_json(run.data).decode()
    if step == SHARED:
        return to_json(run.shared).decode()
    if step == WHOLE_RUN:
        return to_json(_outline(run)).decode()
    link = FILE_URI_PATTERN.fullmatch(step)
    if link:
        if link[1] != run.run_id or int(link[2]) >= len(run.files):
            raise Refusal("This run has no file at that URI. Use one from its result.")
        return _text_in(run.files[int(link[2])])
    call = next((each for each in reversed(run.steps) if step in (each.path, each.agent)), None)
    if call is None:
        raise Refusal(f"This run has an {unknown('step', step[:200], [each.path for each in run.steps])}")
    return call.error.message if call.error else call.text


def _text_in(file: File) -> str:
    """Many clients give their model no way to read a resource."""
    if file.base64 is None:
        return file.uri
    text = decode_text(file.read())
    if text is None:
        raise Refusal("That file is not text. Read its URI as a resource.")
    return text


def _outline(run: Run) -> dict[str, Any]:
    """The run without its replies, and with links in place of its files."""
    outline = run.model_dump(
        mode="json",
        exclude={
            "memory": True,
            "shared": True,
            "answer": True,
            "data": True,
            "steps": {"__all__": {"text", "artifacts", "tokens", "cost"}},
            "files": {"__all__": {"uri"}},
        },
    )
    for index, (file, entry) in enumerate(zip(run.files, outline["files"], strict=True)):
        is_link = file.base64 is None and _SHORT_URI.fullmatch(file.uri)
        entry["uri"] = file.uri if is_link else FILE_URI.format(run_id=run.run_id, index=index)
    return outline


def _with_room_for_choices(question: dict[str, Any], room: int) -> dict[str, Any]:
    """Its text and its choices share the room."""
    if "choices" not in question:
        return question
    choices = leading(question["choices"], room // 2)
    return question | {"text": cut(question["text"], room - size(choices)), "choices": choices}


def _summarize(run: Run) -> tuple[dict[str, Any], str]:
    """The outline with every list and text of bounded size, and how to read what that leaves out."""
    outline = _outline(run)
    summary = outline | {"error": clipped(outline["error"], _ERROR_BYTES)}
    summary.pop("answers", None)  # They are read with the whole run.
    for key, (text_room, room) in _LISTS.items():
        if not outline.get(key) or size(outline[key]) <= text_room:
            continue
        entries = clipped(outline[key][:100], text_room)
        if key == "questions":
            entries = [_with_room_for_choices(question, text_room) for question in entries]
        summary[key] = leading(entries, room)
        left_out = len(outline[key]) - len(summary[key])
        if left_out:
            summary[f"more_{key}"] = left_out
    shortened = [key for key in _TOLD_IF_CUT if summary.get(key) != outline.get(key)]
    notes = ""
    if shortened:
        notes = f" Cut short: {', '.join(shortened)}. get_run with step={WHOLE_RUN!r} has them whole."
    summary.update(request=cut(run.request, 300), thread=cut(run.thread, LONGEST_THREAD), user=clipped(run.user, 200))
    summary.update(data=run.data, shared=run.shared)
    if is_long(run.data) or size(run.data) > _DATA_BYTES:
        summary["data"] = None
        notes += f" Its data is too long to show: get_run with step={DATA!r} reads it."
    if run.shared and size(summary["data"]) + size(run.shared) > _DATA_BYTES:
        summary["shared"] = None
        notes += f" get_run with step={SHARED!r} reads its shared state."
    return summary, notes
