"""Finds lessons by their text and by their meaning. Nothing is fitted, so a change costs only what is new."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from moot_coordinator.routing.lesson import Lesson, lesson_key
from moot_coordinator.routing.skills.lesson_cache import LessonCache
from moot_coordinator.routing.skills.words import gist
from moot_core.embedding.encoder import Encoder
from moot_core.embedding.networks import Floats

# A decision waits for this many new lessons to be embedded. More are embedded while decisions go on.
WAITED_FOR = 50
SAVED_EVERY = 200


class LessonIndex:
    """One set of lessons, a row each, for every route. A row's vector is zero until it `is_embedded`."""

    def __init__(self, lessons: tuple[Lesson, ...], width: int) -> None:
        self.lessons = lessons
        self._by_key = {lesson_key(lesson.text): lesson for lesson in lessons}
        self.texts = [gist(lesson.text) for lesson in self._by_key.values()]
        # The distinct answers, and which of them each row has.
        numbers: dict[tuple[str, ...], int] = {}
        rows = [numbers.setdefault(lesson.agents, len(numbers)) for lesson in self._by_key.values()]
        self.answers = list(numbers)
        self.answer_of = np.array(rows, np.intp)
        self.vectors: Floats = np.zeros((len(rows), width), np.float32)
        self.is_embedded = np.zeros(len(rows), bool)

    def for_text(self, text: str) -> Lesson | None:
        return self._by_key.get(lesson_key(text))

    def missing(self) -> list[int]:
        return [int(row) for row in np.flatnonzero(~self.is_embedded)]

    def put(self, row: int, vector: Floats) -> None:
        self.vectors[row] = vector
        self.is_embedded[row] = True

    def copy_vectors(self, other: "LessonIndex") -> None:
        rows = {other.texts[row]: row for row in np.flatnonzero(other.is_embedded).tolist()}
        for row, text in enumerate(self.texts):
            if text in rows:
                self.put(row, other.vectors[rows[text]])


class LessonIndexer:
    """Keeps the index of the latest lessons, and embeds new ones on a thread of its own."""

    def __init__(self, encoder: Encoder | None, cache: LessonCache) -> None:
        self._encoder = encoder
        self._cache = cache
        self._width = len(encoder.encode("width").vector) if encoder else 0
        self._changing = threading.Lock()
        self._thread = ThreadPoolExecutor(1, "moot-lessons")
        self._is_closed = False
        self._latest = LessonIndex((), self._width)
        self._embedding = self._thread.submit(self._embed, self._latest, [])
        self._is_awaited = False

    def index(self, lessons: tuple[Lesson, ...], *, wait_for_all: bool) -> LessonIndex:
        """Unless someone asks to `wait_for_all`, a large batch counts by its texts at once and by meaning later."""
        with self._changing:
            if lessons is not self._latest.lessons:
                self._change_to(lessons)
            self._is_awaited |= wait_for_all
            index, embedding, is_awaited = self._latest, self._embedding, self._is_awaited
        if is_awaited:
            embedding.result()
        return index

    def close(self) -> None:
        self._is_closed = True
        self._thread.shutdown(wait=False)

    def _change_to(self, lessons: tuple[Lesson, ...]) -> None:
        old, new = self._latest, LessonIndex(lessons, self._width)
        self._latest = new
        if self._encoder is None:
            return
        new.copy_vectors(old)
        cached = self._cache.read(new.texts[row] for row in new.missing())
        for row in new.missing():
            if new.texts[row] in cached:
                new.put(row, cached[new.texts[row]])
        self._is_awaited = len(new.missing()) <= WAITED_FOR
        self._embedding = self._thread.submit(self._embed, new, list(set(old.texts) - set(new.texts)))

    def _embed(self, index: LessonIndex, forgotten: Sequence[str]) -> None:
        if forgotten:
            self._cache.remove(forgotten)
        unsaved: dict[str, Floats] = {}
        for row in reversed(index.missing()):  # The newest first, so that a correction does not queue behind a batch.
            if self._encoder is None or self._is_closed or index is not self._latest:
                break
            index.put(row, self._encoder.encode(index.texts[row]).vector)
            unsaved[index.texts[row]] = index.vectors[row]
            if len(unsaved) == SAVED_EVERY:
                self._cache.write(unsaved)
                unsaved = {}
        if unsaved:
            self._cache.write(unsaved)
