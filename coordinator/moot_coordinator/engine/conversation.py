"""Making a thread one conversation: an agent is told the turns that it has not heard, and what was attached."""

from collections.abc import Sequence
from dataclasses import replace

from moot_coordinator.journal import events as ev
from moot_coordinator.journal.state import CallState, RunState
from moot_coordinator.journal.store.threads import Attachment, Turn
from moot_core import Content, File, Reply
from moot_core.config import Hearing
from moot_core.hints import LEFT_OUT
from moot_core.text import shorten

# In UTF-8, since a command's argument is limited in bytes. One turn always fits.
_MOST_BYTES = 100_000
_REQUEST_CHARACTERS = 4_000
_ANSWER_CHARACTERS = 20_000
_ENVELOPE_BYTES = 10_000
_STRONGEST_FIRST: tuple[ev.Role, ...] = ("author", "request", "aside", "shielded")


def roles_in(run: RunState, answer: Reply) -> dict[str, ev.Role]:
    """What each agent had to do with the run, for the thread's later runs to read."""
    roles: dict[str, ev.Role] = {}
    for call in run.calls.values():
        roles[call.agent] = min(_role(call, answer), roles.get(call.agent, "shielded"), key=_STRONGEST_FIRST.index)
    return roles


def _role(call: CallState, answer: Reply) -> ev.Role:
    if call.calling is None:  # A retry or the cache answered for it, or it was refused.
        return "aside" if call.finished and call.finished.has_request else "shielded"
    if not call.calling.has_request:
        return "shielded"
    if not (call.calling.shared and call.reply):
        return "aside"
    return "author" if call.reply.text == answer.text else "request"


def earlier_turns(turns: Sequence[Turn], call: CallState, hears: Hearing) -> str:
    """The words that go before the call's input, if it is to be told anything."""
    if hears == "nothing" or not _may_hear_thread(call):
        return ""
    assert call.calling
    if hears == "others" and call.calling.context:
        turns = _since_it_last_spoke(turns, call.agent)
    told = [turn for turn in turns if turn.roles is not None and turn.roles.get(call.agent) != "shielded"]
    if not told:
        return ""
    return f"Earlier in this conversation:\n\n{_transcript(told, call.agent)}\n\n---\n\n"


def earlier_files(attachments: Sequence[Attachment], call: CallState, content: Content, most_bytes: int) -> list[File]:
    """The thread's attachments that go with the call's input, by the same rules as its turns.

    The latest that fit go whole. The rest go by name alone, lest another file of that name be taken for one.
    """
    if not _may_hear_thread(call):
        return []
    latest = {each.file.name: each for each in attachments}
    own = {file.name for file in content.files}
    room = most_bytes - _ENVELOPE_BYTES - len(content.text.encode(errors="replace"))
    room -= sum(len(file.uri) for file in content.files)
    files: list[File] = []
    for each in reversed(attachments):
        is_replaced = each is not latest[each.file.name] or each.file.name in own
        if is_replaced or each.roles.get(call.agent) == "shielded":
            continue
        file = each.file if len(each.file.uri) <= room else replace(each.file, uri=LEFT_OUT)
        room -= len(file.uri) + len(file.name.encode(errors="replace"))
        files.insert(0, file)
    return files


def _may_hear_thread(call: CallState) -> bool:
    """Only a call that is given the request itself, in the thread's context."""
    calling = call.calling
    return calling is not None and calling.shared and calling.has_request


def _since_it_last_spoke(turns: Sequence[Turn], agent: str) -> Sequence[Turn]:
    """It was told all before that turn then. Of the turn itself it lacks the answer, unless that was its own."""
    for index in reversed(range(len(turns))):
        role = (turns[index].roles or {}).get(agent)
        if role == "author":
            return turns[index + 1 :]
        if role == "request":
            return turns[index:]
    return turns


def _transcript(turns: Sequence[Turn], agent: str) -> str:
    """The latest turns that fit."""
    lines: list[str] = []
    room = _MOST_BYTES
    for turn in reversed(turns):
        request = shorten(turn.request, _REQUEST_CHARACTERS)
        line = f"User: {request}\n\n{_speaker(turn, agent)}: {shorten(turn.answer, _ANSWER_CHARACTERS)}"
        room -= len(line.encode())
        if room < 0:
            lines.append("(Earlier turns are left out.)")
            break
        lines.append(line)
    return "\n\n".join(reversed(lines))


def _speaker(turn: Turn, agent: str) -> str:
    authors = [name for name, role in (turn.roles or {}).items() if role == "author"]
    if agent in authors:
        return "You"
    return authors[0] if authors else "The team"
