"""A task's artifacts as its events build them, and the text of theirs that can be streamed on."""

from dataclasses import dataclass, field

from moot_core.long_json import pieces
from moot_protocol.a2a.client import asides
from moot_protocol.a2a.client.errors import too_large
from moot_protocol.a2a.client.task_events import LONGEST_ID, member, read_id
from moot_protocol.a2a.client.text_pieces import join_separate, join_stored
from moot_protocol.a2a.client.transcript import OVERHEAD
from moot_protocol.a2a.parts import Json, parts_of, texts_of

_LONGEST_BLANK_OPENING = 20
_LONGEST_REPLACED = 200


@dataclass
class Artifact:
    """`is_aside` holds for its later chunks too, which may not repeat the mark.

    `replaced` is the short texts that it took the place of. They were its first chunks if it turns out that the agent
    `forgets_append`.
    """

    name: str
    chunks: list[str] = field(default_factory=list)
    other_parts: list[Json] = field(default_factory=list)
    size: int = 0
    is_aside: bool = False
    uses_a_tool: bool = False
    replaced: str = ""
    forgets_append: bool = False

    @property
    def text(self) -> str:
        return "".join(self.chunks)


class Artifacts:
    """With `is_literal`, as for Moot's own agents, everything counts just as it is sent."""

    def __init__(self, most_bytes: int, *, is_literal: bool) -> None:
        self.by_id: dict[str, Artifact] = {}
        self.size = 0
        self._most_bytes = most_bytes
        self._is_literal = is_literal
        self._streaming_id: str | None = None
        self._streamed: list[str] = []
        self._is_in_step = False  # Whether all that the streaming artifact holds has been streamed.

    def take_stored(self, values: list[Json], earlier: "Artifacts") -> None:
        """What `earlier` saw of an artifact shows whether its parts are chunks."""
        seen = earlier.by_id
        self.by_id, self.size, self._is_in_step = {}, 0, False
        for position, value in enumerate(values):
            key = _key(value) or str(position)
            texts = self._add_all_but_text(key, value)
            known = seen[key].text if key in seen else ""
            if key in seen and seen[key].forgets_append and known.endswith("".join(texts)):
                texts = [known]
                self.by_id[key].forgets_append = True
            is_chunked = len(texts) > 1 and known not in ("", texts[-1]) and "".join(texts).startswith(known)
            self._add_text(self.by_id[key], "".join(texts) if is_chunked else join_stored(texts))

    def take_update(self, event: Json) -> str:
        """Returns the text that it adds to what has been streamed."""
        value, append = event["artifact"], event.get("append") is True
        is_last = member(event, "lastChunk") is True
        key = _key(value) or ""
        if not append and key in self.by_id:
            append = self._replace_unless_continued(key, parts_of(value))
        text = join_separate(self._add_all_but_text(key, value, is_aside=asides.is_marked(event)))
        artifact = self.by_id[key]
        if is_last and not self._is_literal and len(text) >= len(artifact.chunks) > 1 and text == artifact.text:
            return ""  # It ends with the whole text, and forgets to turn `append` off.
        self._add_text(artifact, text)
        may_be_the_answer = self._is_literal or not asides.names_reasoning(artifact.name)
        if text and may_be_the_answer and self._streaming_id is None:
            self._streaming_id = key
        # Only the first is streamed: while it may still grow, no other's place in the answer is known.
        if key != self._streaming_id:
            return ""
        if append and self._is_in_step:
            self._streamed.append(text)
            return text
        self._is_in_step = False
        if is_last and not append:  # It is whole, and comes with the reply.
            return ""
        return self._catch_up(artifact)

    def _replace_unless_continued(self, key: str, parts: list[Json]) -> bool:
        """Some agents leave `append` off their chunks, or off the empty one that marks the end."""
        old, text = self.by_id[key], "".join(texts_of(parts))
        is_new_text = not text.lstrip().startswith(old.text.strip()) or not old.text.strip()
        if old.chunks and not self._is_literal and all("text" in part for part in parts):
            if not text:
                return True
            if is_new_text and (old.forgets_append or (text[0] == " " and not asides.trails_off(old.text))):
                if old.replaced:
                    old.chunks.insert(0, old.replaced)
                    self._is_in_step &= key != self._streaming_id
                old.replaced, old.forgets_append = "", True
                return True
        self.size -= old.size
        self.by_id[key] = Artifact(old.name)
        replaced = old.replaced + old.text
        if is_new_text and len(replaced) <= _LONGEST_REPLACED and not asides.trails_off(old.text):
            self.by_id[key].replaced = replaced
        return False

    def _catch_up(self, artifact: Artifact) -> str:
        if artifact.uses_a_tool or len(artifact.chunks) > _LONGEST_BLANK_OPENING:
            return ""
        text, streamed = artifact.text, "".join(self._streamed)
        if not text.startswith(streamed):
            return ""
        if not self._is_literal and (asides.may_be_thinking(text) or asides.is_progress(text)):
            return ""
        self._streamed, self._is_in_step = [text], True
        return text.removeprefix(streamed)

    def _add_all_but_text(self, key: str, value: Json, *, is_aside: bool = False) -> list[str]:
        """Returns the texts."""
        if key not in self.by_id:
            self.by_id[key] = Artifact(key)
            self.size += OVERHEAD
        artifact = self.by_id[key]
        artifact.name = str(value.get("name") or artifact.name)[:LONGEST_ID]
        parts = parts_of(value)
        self._grow(artifact, OVERHEAD * len(parts))
        if not self._is_literal:
            if value.get("metadata") or not artifact.is_aside:
                artifact.is_aside = asides.is_marked(value)
            artifact.uses_a_tool |= asides.uses_a_tool(value)
            parts = [] if is_aside or artifact.is_aside else asides.spoken_parts(value)
        other_parts = [part for part in parts if not part.get("text") and part.keys() - {"text", "kind", "metadata"}]
        if other_parts:
            self._grow(artifact, sum(map(len, pieces(other_parts))))
            artifact.other_parts += other_parts
        return texts_of(parts)

    def _add_text(self, artifact: Artifact, text: str) -> None:
        if text:
            self._grow(artifact, len(text.encode()))
            artifact.chunks.append(text)

    def _grow(self, artifact: Artifact, size: int) -> None:
        artifact.size += size
        self.size += size
        if self.size > self._most_bytes:
            raise too_large("reply", self._most_bytes, "reply_bytes")


def _key(artifact: Json) -> str | None:
    return read_id(member(artifact, "artifactId")) or read_id(artifact.get("name"))
