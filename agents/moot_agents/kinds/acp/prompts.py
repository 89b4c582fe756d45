"""What a coding agent is told: a job as content blocks, and how an approval turned out."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

from moot_agents.kinds.acp.profile import Json
from moot_agents.request_text import LONGEST_INSERT, clipped, data_to_show
from moot_core import File, Job
from moot_core.decoding import decode_text
from moot_core.messages import is_approval

_HISTORY_CHARACTERS = 60_000
_IMAGES = ("image/png", "image/jpeg", "image/gif", "image/webp")

Save = Callable[[File], Path]

GO_ON = "That was refused, so it was not done. Go on without it, and give your answer."


def text_block(text: str) -> Json:
    return {"type": "text", "text": text}


def request_blocks(job: Job, save: Save, *, takes_images: bool) -> list[Json]:
    blocks = [text_block(job.text)] if job.text.strip() else []
    return blocks + attachment_blocks(job, save, takes_images=takes_images) or [text_block("(empty)")]


def attachment_blocks(job: Job, save: Save, *, takes_images: bool) -> list[Json]:
    """Data or a file that cannot go in the prompt is saved."""
    blocks = []
    data = data_to_show(job)
    if data is not None:
        text = json.dumps(data, ensure_ascii=False)
        if len(text) <= LONGEST_INSERT:
            blocks.append(text_block(f"\n\nData:\n{text}"))
        else:
            blocks.append(_saved(File.of("data.json", text.encode()), save))
    for file in job.files:
        blocks += _file_blocks(file, save, takes_images)
    return blocks


def _file_blocks(file: File, save: Save, takes_images: bool) -> list[Json]:
    if file.base64 is None:
        return [text_block(f"\n\nAttached link {file.name}: {file.uri}")]
    if takes_images and file.media_type in _IMAGES:
        image = {"type": "image", "data": file.base64, "mimeType": file.media_type}
        return [text_block(f"\n\nAttached file {file.name}:"), image]
    content = file.read()
    is_media = file.media_type.startswith(("image/", "application/pdf")) and "svg" not in file.media_type
    text = None if is_media or len(content) > LONGEST_INSERT else decode_text(content)
    if text is None:
        return [_saved(file, save)]
    return [text_block(f"\n\nAttached file {file.name}:\n{text}")]


def _saved(file: File, save: Save) -> Json:
    return text_block(f"\n\nAttached file {file.name} ({file.media_type}) is at {save(file)}")


def recap(history: Sequence[dict[str, str]]) -> str:
    """For a new session in a conversation that has begun. It has the latest turns that fit."""
    turns: list[str] = []
    room = _HISTORY_CHARACTERS
    for turn in reversed(history):
        request, answer = (clipped(turn[key], _HISTORY_CHARACTERS // 3) for key in ("request", "answer"))
        room -= len(request) + len(answer)
        if room < 0:
            break
        turns.insert(0, f"You were asked:\n{request}\n\nYou answered:\n{answer}")
    if not turns:
        return ""
    return "\n\n".join(["Earlier in this conversation:", *turns, "The new request follows."])


def after_pause(question: str, answer: str) -> str:
    outcome = f"They refused it, so it was not done. They said: {answer}\n\nGo on without it"
    if is_approval(answer):
        outcome = "They approved it, and it has not been done yet. Do exactly that now, unchanged"
    return f"Your work was paused while a person was asked:\n\n{question}\n\n{outcome}, and finish the request."
