"""What the model reads: the request with its data and files, and as much of the conversation as is kept."""

import json
from collections.abc import Sequence
from typing import Any

from pydantic_ai import BinaryContent, ModelMessage, ModelRequest, ModelResponse, TextPart, UserContent, UserPromptPart

from moot_agents.request_text import clipped, data_to_show
from moot_core import File, Job
from moot_core.decoding import NOT_TEXT, decode_text

HISTORY_TURNS = 20
HISTORY_CHARACTERS = 60_000
SEEN_WHOLE = ("image/png", "image/jpeg", "image/gif", "image/webp", "application/pdf")
_EMPTY = "(empty)"  # Providers refuse a message with no text.


def prompt_of(job: Job) -> str | list[UserContent]:
    return content_of(job.text, data_to_show(job), job.files)


def content_of(text: str, data: Any, files: Sequence[File]) -> str | list[UserContent]:
    texts = [text]
    if data is not None:
        texts.append(f"Data:\n{clipped(json.dumps(data, ensure_ascii=False))}")
    media: list[UserContent] = []
    for file in files:
        if file.base64 is not None and file.media_type in SEEN_WHOLE:
            media += [f"Attached file {file.name}:", BinaryContent(file.read(), media_type=file.media_type)]
        else:
            texts.append(_as_text(file))
    return joined("\n\n".join(text for text in texts if text.strip()), media)


def joined(text: str, media: Sequence[UserContent]) -> str | list[UserContent]:
    if not text.strip():
        text = _EMPTY
    if media:
        return [text, *media]
    return text


def text_and_media(content: str | list[UserContent]) -> tuple[str, list[UserContent]]:
    """All its words as one text, for a hook, and then its images and PDFs."""
    if isinstance(content, str):
        return content, []
    text = "\n\n".join(item for item in content if isinstance(item, str))
    return text, [item for item in content if not isinstance(item, str)]


def _as_text(file: File) -> str:
    if file.base64 is None:
        return f"Attached link {file.name}: {file.uri}"
    content = file.read()
    text = decode_text(content)
    if text is None:
        return f"Attached file {file.name} ({file.media_type}, {len(content):,} bytes) {NOT_TEXT}, so not shown."
    return f"Attached file {file.name}:\n{clipped(text)}"


def recalled(history: Sequence[dict[str, str]]) -> list[ModelMessage]:
    """The latest turns that fit. A long text is shortened, so the last turn always does."""
    messages: list[ModelMessage] = []
    room = HISTORY_CHARACTERS
    for turn in reversed(history[-HISTORY_TURNS:]):
        request, answer = as_recalled(turn["request"]), as_recalled(turn["answer"])
        room -= len(request) + len(answer)
        if room < 0:
            break
        messages[:0] = [ModelRequest([UserPromptPart(request)]), ModelResponse([TextPart(answer)])]
    return messages


def as_recalled(text: str) -> str:
    return clipped(text.strip() or _EMPTY, HISTORY_CHARACTERS // 3)
