"""What an agent said: the one place that picks its answer out of all that its task's events held.

The answer is in the artifacts, else the last status, else the last thing that it said while it worked.
"""

from dataclasses import replace
from itertools import pairwise

from moot_core.messages import Content, Reply
from moot_core.text import shorten
from moot_protocol.a2a.client import asides
from moot_protocol.a2a.client.artifacts import Artifact
from moot_protocol.a2a.client.errors import bad_reply, too_large
from moot_protocol.a2a.client.task_tracker import Tracker
from moot_protocol.a2a.client.text_pieces import ends, is_cut_between_words, join_separate
from moot_protocol.a2a.client.transcript import Remark, Transcript
from moot_protocol.a2a.parts import Json, read_parts, texts_of

_KNOWN_IN_A_PART = {"text", "data", "raw", "url", "file", "kind", "type", "metadata", "mediaType", "filename"}
_NOTHING = Content()
_HOLES = "Its reply came in pieces, and some may have been missed."


def answer_of(task: Tracker) -> Reply:
    """A reply that holds nothing says so in its `gaps`, unless one of Moot's own agents gave it."""
    reply = _from_artifacts(task) or _from_messages(task)
    if not (reply.text.strip() or reply.files or task.is_moot):
        return replace(reply, gaps=(_nothing_said(task),))
    return reply


def status_of(task: Tracker) -> Content:
    """What its last status holds, less reasoning and tool calls."""
    return _read(task, asides.spoken_parts(task.status_message))


def all_said(task: Tracker) -> str:
    """For a question or a failure whose status says nothing."""
    reply = _from_artifacts(task)
    if reply:
        return reply.text
    contents = [_read_remark(task, remark) for remark in _remarks(task, _fuller_transcript(task))]
    return "\n".join(filter(None, (content.text or as_text(content.data) for content in contents)))


def as_text(data: object) -> str:
    if data is None:
        return ""
    return Content.of_data(data).text


def _from_artifacts(task: Tracker) -> Reply | None:
    artifacts = list(task.artifacts.by_id.values())
    attached = _read(task, [part for artifact in artifacts for part in artifact.other_parts])
    texts = _texts(artifacts, is_literal=task.is_moot)
    status = status_of(task)
    text = "\n\n".join(entry["text"] for entry in texts)
    if not text and attached == _NOTHING:
        return None
    if _follows_a_preamble(text, status.text):
        text = status.text
    if not text and attached.data is None:
        text = _caption(task, status)
    elif not text:
        text = _beside_data(status.text, attached.data)
    data = status.data if attached.data is None else attached.data
    more_files = [file for file in status.files if file not in attached.files]
    named = texts if len(texts) > 1 else ()
    return Reply(text or as_text(data), data, (*attached.files, *more_files), artifacts=named)


def _beside_data(words: str, data: object) -> str:
    """Words that came apart from the data may be the answer or only a remark on it, so the text has both."""
    spelled = as_text(data)
    is_a_statement = len(words.split()) > 2 or not words.isascii()
    if not (is_a_statement and _says_something(words)) or asides.is_done(words) or words.startswith(("{", "[", "`")):
        return spelled
    return f"{words}\n\n{spelled}"


def _texts(artifacts: list[Artifact], *, is_literal: bool) -> list[dict[str, str]]:
    """Each artifact's name and text, less those that only lead up to the answer or trail after it."""
    if is_literal:
        return [{"name": each.name, "text": each.text} for each in artifacts if each.chunks]
    texts = [(each, asides.without_thinking(each.text)) for each in artifacts if each.chunks]
    if _has_an_id_for_each_chunk([each for each, _ in texts]):
        return [{"name": texts[0][0].name, "text": "".join(text for _, text in texts)}]
    texts = [(each, text) for each, text in texts if text.strip()]
    texts = [(each, text) for each, text in texts if not _is_an_aside(each, text)] or texts
    kept = [(each, text) for (each, text), (_, after) in pairwise(texts) if not _leads_up_to(each, after)]
    return [{"name": each.name, "text": text} for each, text in kept + texts[-1:]]


def _is_an_aside(artifact: Artifact, text: str) -> bool:
    """A bare "Running" or "Received" may be a result that it was asked for."""
    if asides.names_reasoning(artifact.name) or asides.is_sign_off(text):
        return True
    return asides.is_progress(text) and not text.strip().isalpha()


def _has_an_id_for_each_chunk(artifacts: list[Artifact]) -> bool:
    if len({artifact.name for artifact in artifacts}) != 1:
        return False
    return any(is_cut_between_words(left.text, right.text) for left, right in pairwise(artifacts))


def _leads_up_to(artifact: Artifact, next_text: str) -> bool:
    """Whether it is what a model said as it called a tool, or a streamed copy of the next artifact."""
    return artifact.uses_a_tool or (len(artifact.chunks) > 1 and artifact.text.strip() == next_text.strip())


def _follows_a_preamble(streamed: str, final: str) -> bool:
    """AG2 streams all of a model's turns into one artifact, and then gives the last turn alone in its status."""
    return final[:1].isupper() and streamed.endswith(final) and streamed.removesuffix(final).endswith((".", "!", ":"))


def _caption(task: Tracker, status: Content) -> str:
    """The words that go with artifacts that are only files. Agno has them in the history."""
    if status.text and not asides.is_sign_off(status.text):
        return status.text
    remarks = _remarks(task, task.history)
    if remarks and remarks[-1].text != task.last_status_note:
        return _read_remark(task, remarks[-1]).text
    return ""


def _from_messages(task: Tracker) -> Reply:
    status = status_of(task)
    transcript = _fuller_transcript(task)
    remarks = _remarks(task, transcript)
    if remarks and not remarks[-1].other_parts and _only_signs_off(remarks[-1].text, remarks[:-1]):
        remarks.pop()
    if not status.text.strip() or (not task.is_direct and _only_signs_off(status.text, remarks)):
        status = replace(status, text="")
    if not remarks:
        return Reply(status.text or as_text(status.data), status.data, status.files)
    last = _read_remark(task, remarks[-1])
    if status.data is not None:
        is_said = not asides.is_activity(last.text) and last.text.rstrip().endswith((".", "!", "。"))
        return Reply(status.text or _beside_data(last.text if is_said else "", status.data), status.data, status.files)
    if status.text:
        is_last_piece = ends(remarks[-1].pieces, status.text)
        return Reply(last.text + status.text if is_last_piece else status.text, None, status.files)
    contents = [_read_remark(task, remark) for remark in remarks]
    files = dict.fromkeys(file for content in (*contents, status) for file in content.files)
    has_holes = transcript.may_have_holes and _is_in_pieces(transcript)
    return Reply(last.text or as_text(last.data), last.data, tuple(files), gaps=(_HOLES,) if has_holes else ())


def _only_signs_off(text: str, remarks: list[Remark]) -> bool:
    if asides.is_sign_off(text):
        return True
    return bool(remarks) and asides.is_done(text) and not asides.is_activity(remarks[-1].text)


def _is_in_pieces(transcript: Transcript) -> bool:
    if not transcript.remarks:
        return False
    last = transcript.remarks[-1]
    return len(last.pieces) > 1 or last.text != last.text.strip(" ")


def _fuller_transcript(task: Tracker) -> Transcript:
    """The history has what polling missed, but a server may keep only its end."""
    stored, heard = _remarks(task, task.history), _remarks(task, task.notes)
    if not stored:
        return task.notes
    if heard and heard[-1].text != stored[-1].text and heard[-1].text.endswith(stored[-1].text):
        return task.notes
    return task.history


def _remarks(task: Tracker, transcript: Transcript) -> list[Remark]:
    """Those that could be an answer. Moot's own agents give theirs in an artifact, so their notes are never one."""
    if task.is_moot:
        return []
    return [remark for remark in transcript.remarks if remark.other_parts or _could_answer(remark)]


def _could_answer(remark: Remark) -> bool:
    return _says_something(remark.text) and not (len(remark.pieces) == 1 and asides.trails_off(remark.text))


def _says_something(text: str) -> bool:
    return bool(asides.without_thinking(text).strip()) and not (asides.is_progress(text) or asides.is_sign_off(text))


def _nothing_said(task: Tracker) -> str:
    parts = asides.spoken_parts(task.status_message)
    parts += [part for artifact in task.artifacts.by_id.values() for part in artifact.other_parts]
    if any(part.keys() - _KNOWN_IN_A_PART for part in parts):
        raise bad_reply("Its reply holds only parts that are not text, data or files")
    last_words = status_of(task).text.strip()
    if task.notes.remarks and not last_words:
        last_words = asides.without_thinking(task.notes.remarks[-1].text).strip()
    if last_words:
        return f'It completed its task but gave no answer, only "{shorten(last_words, 200)}".'
    return "It completed its task but gave no answer."


def _read_remark(task: Tracker, remark: Remark) -> Content:
    if remark.size > task.limits.reply_bytes:
        raise too_large("reply", task.limits.reply_bytes, "reply_bytes")
    return _read(task, [{"text": remark.text}, *remark.other_parts])


def _read(task: Tracker, parts: list[Json]) -> Content:
    if not parts:
        return _NOTHING
    content = read_parts(parts, task.limits, task.spelling)
    return replace(content, text=asides.without_thinking(join_separate(texts_of(parts))))
