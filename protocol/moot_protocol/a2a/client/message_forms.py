"""The form in which an agent is sent a message: with data and files as parts, or, if it refuses those, in words."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from moot_core.decoding import decode_text
from moot_core.hints import Hints, is_handoff, unsaid_data
from moot_core.messages import Content, File, Message
from moot_core.text import read_json
from moot_protocol.a2a.client.answer import status_of
from moot_protocol.a2a.client.discovery import Discovery
from moot_protocol.a2a.client.errors import CallError
from moot_protocol.a2a.client.task_tracker import Tracker

_NAMES_A_PART = re.compile(
    r"(data|file|text)[ _-]?parts?\b|\bparts?[ _](type|kind)|(content|media|mime|input)[ _-]?(type|mode)"
    r"|(unsupported|unknown|unexpected|invalid) (message )?part|non-text|only (\w+ )?text|text[ -]only|text/plain"
    r"|(data|files?|attachments?) (is |are )?(not supported|unsupported)|unsupported (data|file|attachment)"
    r"|(accept|support|handle)s? (data|files|attachments)\b",
    re.IGNORECASE,
)
_REFUSES = re.compile(
    r"unsupported|not[ _]?(yet )?(support|accept|allow|implement)"
    r"|n't|cannot|only|invalid|unknown|expected|no attribute",
    re.IGNORECASE,
)
# The agent's own call to some service failed, as in "unexpected mimetype: text/html, url=...". It was at work.
_BLAMES_A_SERVICE = re.compile(r"https?://|\burl\b|\bresponse\b|upstream|\breturned\b|text/html", re.IGNORECASE)
_SAYS_PART = re.compile(r"parts?\b", re.IGNORECASE)
# These only read and write text, so asking twice does nothing twice.
_HARMLESS_ROLES = ("router", "supervisor", "merge")


class Forms:
    """It learns from one agent's refusals, so that each costs only one request."""

    def __init__(self, discovery: Discovery) -> None:
        modes = discovery.input_modes
        self._is_text_only = bool(modes) and all(mode.partition("/")[0] == "text" for mode in modes)
        self._is_moot = discovery.drops_duplicates
        self._claims_only_json = modes == ("application/json",)
        self._takes_facts = not self._is_text_only
        self._takes_data = True

    def first(self, message: Message) -> Message:
        if message.data is None or self._is_moot:
            return message
        if not self._takes_data:
            return _with_data_in_words(message)
        if not self._takes_facts:
            message = replace(message, data=_unsaid(message))
        if self._is_text_only and message.data is not None and not message.text:
            return replace(message, text=Content.of_data(message.data).text)  # Else it may find nothing to read.
        return message

    def plainer(self, message: Message) -> Message | None:
        """The form to try after this one was refused. Its id is new, or it might be taken for a duplicate."""
        if self._is_moot:
            return None
        if message.data is not None:
            return replace(_with_data_in_words(message), id=f"{message.id}-data")
        if message.files:
            text = "\n\n".join(filter(None, [message.text, *map(_in_words, message.files)]))
            return replace(message, id=f"{message.id}-files", text=text, files=())
        return None

    def learn(self, refused: Message, taken: Message) -> None:
        if refused.data is None or refused.files != taken.files:  # It may have been a file that it refused.
            return
        self._takes_facts = False
        self._takes_data = _unsaid(refused) != refused.data

    def is_refused_by(self, message: Message, task: Tracker) -> bool:
        """Whether the task failed for the message's form, before any work that a second message would repeat."""
        if task.state not in ("failed", "rejected") or message.task_id or task.shows_work:
            return False
        reason = status_of(task).text or "".join(remark.text for remark in task.history.remarks)
        if _blames_a_part(reason):
            return True
        if task.state == "rejected":
            return self._is_text_only or not reason
        if reason:
            return False
        # fasta2a's card claims that, though it fails on data at once. If the claim is true, text starts no work.
        if self._claims_only_json and message.data is not None:
            return True
        is_harmless = Hints.read(message.metadata).role in _HARMLESS_ROLES
        return is_harmless or (self._is_text_only and not task.has_been_working)


def is_refusal_of_form(error: CallError) -> bool:
    if not error.is_before_any_task or error.failure.code != "agent_failed":
        return False
    return error.cause in ("parts", "media_type", "invalid", "unsupported") or _blames_a_part(str(error))


def files_left_out(message: Message, taken: Message) -> tuple[str, ...]:
    """A gap for each file whose content the agent never saw."""
    if taken.files:
        return ()
    unread = [file for file in message.files if file.base64 is not None and _text_in(file) is None]
    return tuple(f"It refused the file {file.name}, and so was told only its name." for file in unread)


def _blames_a_part(reason: str) -> bool:
    opening = reason[:2000]
    if _BLAMES_A_SERVICE.search(opening) and not _SAYS_PART.search(opening):
        return False
    return bool(_NAMES_A_PART.search(opening) and _REFUSES.search(opening))


def _unsaid(message: Message) -> Any:
    """The data, or None if the text says it all."""
    data = unsaid_data(message.text, message.data, Hints.read(message.metadata))
    request = str(message.data["request"]) if is_handoff(message.text, message.data) else message.text
    with suppress(ValueError):
        if read_json(request) == data:
            return None
    if isinstance(data, dict | list) and Content.of_data(data).text in message.text:
        return None
    return data


def _with_data_in_words(message: Message) -> Message:
    data = _unsaid(message)
    if data is None:
        return replace(message, data=None)
    return replace(message, text="\n\n".join(filter(None, [message.text, Content.of_data(data).text])), data=None)


def _in_words(file: File) -> str:
    if file.base64 is None:
        return f"Attached link {file.name}: {file.uri}"
    text = _text_in(file)
    if text is None:
        return f"Attached file {file.name} ({file.media_type}, {len(file.read()):,} bytes) cannot be shown as text."
    return f"Attached file {file.name}:\n{text}"


def _text_in(file: File) -> str | None:
    if file.media_type.startswith(("image/", "audio/", "video/", "application/pdf")):
        return None
    return decode_text(file.read())
