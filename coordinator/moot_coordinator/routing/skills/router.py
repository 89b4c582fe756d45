"""The router: owns the model and what has been worked out from cards."""

import logging
import threading
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from threadpoolctl import threadpool_limits

from moot_coordinator.routing.lesson import Lesson, lesson_key
from moot_coordinator.routing.skills.choice import Choice
from moot_coordinator.routing.skills.decide import decide
from moot_coordinator.routing.skills.index import SPELLING_CHANCE, Profile, TeamIndex
from moot_coordinator.routing.skills.meaning import CardMeaning, Chance
from moot_coordinator.routing.skills.topics import topics_of
from moot_coordinator.routing.skills.vectors import VectorCache
from moot_coordinator.routing.skills.words import as_identifier, clauses, gist, is_identifier
from moot_core.card import Card
from moot_core.embedding import DEFAULT_MODEL, NO_MODEL
from moot_core.embedding.encoder import Encoder, load_encoder

log = logging.getLogger(__name__)

TEAMS_KEPT = 32
CARDS_KEPT = 10_000


class SkillRouter:
    """Chooses agents by the words on their cards. Threads may share one.

    `model` is a Hugging Face id, a folder, or "none" to route by spelling alone; it loads at the first choice.
    Cards' vectors are kept in the folder `cache`.
    """

    def __init__(self, cache: Path, model: str | None = None) -> None:
        self._folder = cache
        self._model = model or DEFAULT_MODEL
        self._encoder: Encoder | None = None
        self._chance = SPELLING_CHANCE
        self._tried = self._model == NO_MODEL
        self._building = threading.Lock()
        self._teams: tuple[tuple[dict[str, Card], TeamIndex], ...] = ()
        self._lessons: tuple[tuple[Lesson, ...], dict[str, Lesson]] = ((), {})
        self._profile = lru_cache(CARDS_KEPT)(self._read_card)

    def choose(
        self,
        text: str,
        cards: Mapping[str, Card],
        top: int = 1,
        last: str | None = None,
        lessons: tuple[Lesson, ...] = (),
    ) -> Choice:
        """Up to `top` of the agents in `cards` that fit. `last` is the agent that served the thread's previous run."""
        choice = self._choose(text, cards, top, last)
        if not lessons:
            return choice
        known, by_key = self._lessons
        if known is not lessons:
            by_key = {lesson_key(lesson.text): lesson for lesson in lessons}
            self._lessons = (lessons, by_key)
        lesson = by_key.get(lesson_key(text))
        if lesson is None:
            return choice
        agents = [name for name in lesson.agents if name in cards][:top]
        if lesson.agents and not agents:
            return choice
        reason = f"A lesson sends this request to {' and '.join(agents) or 'nobody'}."
        return replace(choice, agents=agents, confidence=1.0, reason=reason, sure=True, taught=True)

    def _choose(self, text: str, cards: Mapping[str, Card], top: int, last: str | None) -> Choice:
        if not cards:
            return Choice([], [], 0.0, "There is no agent to choose from.", False)
        index = self._index(dict(cards))
        encoder = self._encoder

        text = gist(text)
        query = as_identifier(text) if self._is_identifier(text, index) else text
        parts = clauses(query) if top > 1 else []
        texts = [query, *(query[part] for part in parts)]
        embeddings = encoder.encode_with_parts(query, parts) if encoder else [None] * len(texts)
        whole, *by_clause = map(index.scores, texts, embeddings)
        choice = decide(text, index, whole, by_clause, top, last)
        if encoder:
            return choice
        why = f"the model {self._model} could not be loaded"
        if self._model == NO_MODEL:
            why = "no embedding model is set"
        reason = f"{choice.reason.removesuffix('.')} (lexical match only: {why})."
        return replace(choice, reason=reason, why_lexical=why)

    def _is_identifier(self, text: str, index: TeamIndex) -> bool:
        if not index.takes_identifiers:
            return False
        if is_identifier(text):
            return True
        return self._encoder is not None and self._encoder.is_unknown_word(text)

    def _index(self, cards: dict[str, Card]) -> TeamIndex:
        # A known team takes no lock, so it never waits while another's cards are embedded.
        index = self._known(cards)
        if index:
            return index
        with self._building:
            index = self._known(cards)
            if index:
                return index
            if not self._tried:
                self._load_model()
            # On a busy machine BLAS's threads wait for each other, which takes far longer than the sums.
            with threadpool_limits(1, user_api="blas"):
                index = TeamIndex([self._profile(name, card) for name, card in cards.items()], self._chance)
            self._teams = ((cards, index), *self._teams[: TEAMS_KEPT - 1])
            return index

    def _known(self, cards: dict[str, Card]) -> TeamIndex | None:
        # Comparing is quick where hashing is not: a card that is the same object is not looked into.
        return next((index for known, index in self._teams if known == cards), None)

    def _load_model(self) -> None:
        try:
            encoder = load_encoder(self._model)
            self._chance = Chance.measure(VectorCache(self._folder, encoder))
            self._encoder = encoder
        except Exception as error:  # Hugging Face's client, the tokenizer and ONNX Runtime share no narrower class.
            log.warning(
                "The embedding model %s could not be loaded (%s), so routing is lexical only and less accurate. "
                "Start again when online, or set MOOT_EMBEDDING to a model's folder.",
                self._model,
                " ".join(str(error).split()),
            )
        self._tried = True

    def _read_card(self, name: str, card: Card) -> Profile:
        topics = topics_of(name, card)
        if self._encoder is None:
            return Profile(name, topics, None)
        return Profile(name, topics, CardMeaning(topics, VectorCache(self._folder, self._encoder)))
