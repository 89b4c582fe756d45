"""A coordinator's lessons: those of the team's examples file, and over them those of the store."""

import asyncio
import hashlib
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from pydantic_core import from_json, to_json

from moot_coordinator.journal.audit import lesson_entries
from moot_coordinator.journal.store.lessons import StoredLessons
from moot_coordinator.routing.lesson import Lesson, lesson_key
from moot_coordinator.routing.teaching import MOST_LESSONS
from moot_core.errors import Refusal

_FRESH_SECONDS = 0.5
_NO_EXAMPLES: Mapping[str, Lesson] = {}


class Examples(Protocol):
    """The file that the team key `examples` names."""

    async def read(self) -> Mapping[str, Lesson]:
        """By `stored_key`. It is the same object until the file changes."""

    def place_of(self, key: str) -> str:
        """The file and line of a lesson that `read` gave."""


@dataclass(frozen=True)
class Lessons:
    """The lessons at one moment."""

    by_key: Mapping[str, Lesson]
    in_order: tuple[Lesson, ...]

    def for_text(self, text: str) -> Lesson | None:
        if not self.by_key:
            return None
        return self.by_key.get(stored_key(text))


def stored_key(text: str) -> str:
    """A digest, so that it fits an index, and a forgotten lesson leaves no words behind."""
    return hashlib.sha256(lesson_key(text).encode(errors="replace")).hexdigest()


def stored_bodies(lessons: Iterable[Lesson]) -> dict[str, str]:
    return {stored_key(lesson.text): to_json(lesson).decode() for lesson in lessons}


class LessonBook:
    """It has no task of its own. Whoever needs the lessons looks for changes, if nobody has just done so."""

    def __init__(self, store: StoredLessons) -> None:
        self._store = store
        self._examples: Examples | None = None
        self._from_file = _NO_EXAMPLES
        self._from_store: dict[str, Lesson] = {}
        self._supposed: dict[str, Lesson] = {}
        self._revision = 0
        self._lessons = Lessons({}, ())
        self._fresh_until = 0.0
        self._looking = asyncio.Lock()

    def use_examples(self, examples: Examples | None) -> None:
        self._examples = examples
        self._fresh_until = 0.0

    def suppose(self, lessons: Iterable[Lesson]) -> None:
        """These count over all others, and are never stored."""
        self._supposed |= {stored_key(lesson.text): lesson for lesson in lessons}
        self._combine()

    async def current(self, *, insist: bool = False) -> Lessons:
        """To `insist` is to outlast any outage of the store."""
        asked = time.monotonic()
        if asked >= self._fresh_until:
            async with self._looking:
                if asked >= self._fresh_until:
                    await self._catch_up(insist=insist)
        return self._lessons

    async def latest(self) -> Lessons:
        await self._expire()
        return await self.current()

    async def teach(self, lessons: Sequence[Lesson], user: str) -> None:
        """All or none. Of two for one text, the later counts."""
        bodies = stored_bodies(lessons)
        total = await self._store.count() + len(bodies)
        if total > MOST_LESSONS and total - await self._store.count_among(list(bodies)) > MOST_LESSONS:
            raise Refusal(f"A store holds at most {MOST_LESSONS:,} lessons. Forget some with `moot teach --forget`.")
        taught = [(lesson.text, lesson.agents) for lesson in lessons]
        await self._store.change(bodies, lesson_entries(user, taught))
        await self._expire()

    async def forget(self, text: str, user: str) -> str | None:
        """Gives the place in the examples file of a lesson for that text, which counts from now on."""
        key = stored_key(text)
        place = None
        if self._examples and key in await self._examples.read():
            place = self._examples.place_of(key)
        if not await self._store.count_among([key]):
            if place:
                raise Refusal(f"That lesson is in {place}. Take it out there.", "wrong_state")
            raise Refusal("No lesson has that text. `moot teach --list` shows them all.", "not_found")
        await self._store.change({key: None}, lesson_entries(user, [(text, None)]))
        await self._expire()
        return place

    async def _expire(self) -> None:
        async with self._looking:  # A look that is under way may have missed the change.
            self._fresh_until = 0.0

    async def _catch_up(self, *, insist: bool) -> None:
        began = time.monotonic()
        from_file = await self._examples.read() if self._examples else _NO_EXAMPLES
        changes = await self._store.changes(self._revision, insist=insist)
        for key, revision, body in changes:
            self._revision = revision
            self._from_store.pop(key, None)
            if body is not None:
                fields = from_json(body)
                self._from_store[key] = Lesson(fields["text"], tuple(fields["agents"]))
        if changes or from_file is not self._from_file:
            self._from_file = from_file
            self._combine()
        self._fresh_until = began + _FRESH_SECONDS

    def _combine(self) -> None:
        by_key = {**self._from_file, **self._from_store, **self._supposed}
        self._lessons = Lessons(by_key, tuple(by_key.values()))
