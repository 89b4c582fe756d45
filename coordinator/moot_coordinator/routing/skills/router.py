"""The router: owns the model and what has been worked out from cards."""

import logging
import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from threadpoolctl import threadpool_limits

from moot_coordinator.routing.lesson import Lesson
from moot_coordinator.routing.skills.choice import Choice
from moot_coordinator.routing.skills.decide import decide
from moot_coordinator.routing.skills.index import SPELLING_CHANCE, Profile, TeamIndex
from moot_coordinator.routing.skills.learning import TaughtTeam
from moot_coordinator.routing.skills.lesson_cache import LessonCache
from moot_coordinator.routing.skills.lesson_choice import as_taught, with_lessons
from moot_coordinator.routing.skills.lesson_index import LessonIndex, LessonIndexer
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


@dataclass
class _Team:
    cards: dict[str, Card]
    profiles: list[Profile]
    index: TeamIndex
    taught: TaughtTeam | None = None


class SkillRouter:
    """Chooses agents by the words on their cards, and by lessons. Threads may share one.

    `model` is a Hugging Face id, a folder, or "none" to route by spelling alone; it loads at the first choice.
    Cards' and lessons' vectors are kept in the folder `cache`. A choice waits until all its lessons are embedded,
    unless the router is `serving` and many are new.
    """

    def __init__(self, cache: Path, model: str | None = None, *, serving: bool = False) -> None:
        self._serving = serving
        self._folder = cache
        self._model = model or DEFAULT_MODEL
        self._encoder: Encoder | None = None
        self._chance = SPELLING_CHANCE
        self._tried = self._model == NO_MODEL
        self._building = threading.Lock()
        self._teams: tuple[_Team, ...] = ()
        self._starting_indexer = threading.Lock()
        self._indexer: LessonIndexer | None = None
        self._profile = lru_cache(CARDS_KEPT)(self._read_card)

    def choose(
        self,
        text: str,
        cards: Mapping[str, Card],
        top: int = 1,
        last: str | None = None,
        lessons: tuple[Lesson, ...] = (),
    ) -> Choice:
        """Up to `top` of the agents in `cards` that fit. `last` is the agent that served the thread's previous run.

        Pass the same `lessons` object for as long as they do not change. Of two for one text, the later counts.
        """
        if not cards:
            return Choice([], [], 0.0, "There is no agent to choose from.", False)
        team = self._team(dict(cards))
        index, encoder = team.index, self._encoder
        taught = self._lesson_index(lessons, wait_for_all=not self._serving) if lessons else None

        short = gist(text)
        query = as_identifier(short) if self._is_identifier(short, index) else short
        parts = clauses(query) if top > 1 else []
        texts = [query, *(query[part] for part in parts)]
        embeddings = encoder.encode_with_parts(query, parts) if encoder else [None] * len(texts)
        whole, *by_clause = map(index.scores, texts, embeddings)
        choice = decide(short, index, whole, by_clause, top, last)
        if taught and encoder:
            adjust = self._taught_team(team, taught).adjust
            # A vote looks for one winner, so it would break up a pair, and blur what sets clauses apart.
            learned = adjust(whole, query, may_vote=len(choice.agents) < 2)
            by_clause = [adjust(scores, query, may_vote=False).scores for scores in by_clause]
            after = decide(short, index, learned.scores, by_clause, top, last)
            choice = with_lessons(choice, after, learned.answer, index.names, top)
        if not encoder:
            choice = self._as_lexical(choice)
        lesson = taught.for_text(text) if taught else None
        if lesson:
            return as_taught(choice, lesson, cards, top)
        return choice

    def learn(self, lessons: tuple[Lesson, ...]) -> None:
        """Returns once all of `lessons` count by their meaning."""
        with self._building:
            self._load_model()
        self._lesson_index(lessons, wait_for_all=True)

    def close(self) -> None:
        """Stops embedding lessons."""
        if self._indexer:
            self._indexer.close()

    def _as_lexical(self, choice: Choice) -> Choice:
        why = f"the model {self._model} could not be loaded"
        if self._model == NO_MODEL:
            why = "no embedding model is set"
        reason = f"{choice.reason.removesuffix('.')} (lexical match only: {why})."
        return replace(choice, reason=reason, why_lexical=why)

    def _lesson_index(self, lessons: tuple[Lesson, ...], *, wait_for_all: bool) -> LessonIndex:
        with self._starting_indexer:
            if self._indexer is None:
                model = self._encoder.identity if self._encoder else NO_MODEL
                self._indexer = LessonIndexer(self._encoder, LessonCache(self._folder, model))
        return self._indexer.index(lessons, wait_for_all=wait_for_all)

    def _taught_team(self, team: _Team, lessons: LessonIndex) -> TaughtTeam:
        taught = team.taught
        if taught is None or taught.lessons is not lessons:
            for other in self._teams:  # Or each would keep the vectors of the lessons that it last saw.
                if other.taught and other.taught.lessons is not lessons:
                    other.taught = None
            taught = team.taught = TaughtTeam(team.profiles, lessons, self._chance)
        return taught

    def _is_identifier(self, text: str, index: TeamIndex) -> bool:
        if not index.takes_identifiers:
            return False
        if is_identifier(text):
            return True
        return self._encoder is not None and self._encoder.is_unknown_word(text)

    def _team(self, cards: dict[str, Card]) -> _Team:
        # A known team takes no lock, so it never waits while another's cards are embedded.
        team = self._known(cards)
        if team:
            return team
        with self._building:
            team = self._known(cards)
            if team:
                return team
            self._load_model()
            # On a busy machine BLAS's threads wait for each other, which takes far longer than the sums.
            with threadpool_limits(1, user_api="blas"):
                profiles = [self._profile(name, card) for name, card in cards.items()]
                team = _Team(cards, profiles, TeamIndex(profiles, self._chance))
            self._teams = (team, *self._teams[: TEAMS_KEPT - 1])
            return team

    def _known(self, cards: dict[str, Card]) -> _Team | None:
        # Comparing is quick where hashing is not: a card that is the same object is not looked into.
        return next((team for team in self._teams if team.cards == cards), None)

    def _load_model(self) -> None:
        if self._tried:
            return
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
