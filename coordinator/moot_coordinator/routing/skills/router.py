"""Chooses the agents whose cards fit a request."""

import logging
import threading
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from moot_coordinator.routing.skills.choice import Choice, Match
from moot_coordinator.routing.skills.encoder import Encoder, Floats, unit
from moot_coordinator.routing.skills.lexical import LexicalIndex, grams
from moot_coordinator.routing.skills.model_files import find_model
from moot_protocol.card import Card, Skill

log = logging.getLogger(__name__)

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"


class SkillRouter:
    """Routes by the words on cards. Threads may share one."""

    def __init__(self, cache: Path, model: str | None = None) -> None:
        self._model = model or DEFAULT_MODEL
        self._loaded = self._model == "none"
        self._encoder: Encoder | None = None
        self._lock = threading.Lock()
        self._centroids: dict[tuple[str, ...], Floats] = {}

    def choose(self, text: str, cards: Mapping[str, Card], top: int = 1, last: str | None = None) -> Choice:
        with self._lock:
            if not self._loaded:
                self._loaded = True
                try:
                    self._encoder = Encoder(find_model(self._model))
                except Exception as error:
                    log.warning("Routing by spelling alone: cannot load %s: %s", self._model, error)
        if not cards:
            return Choice([], [], 0.0, "There is no agent to choose from.", False)
        skills = [(name, s) for name, card in cards.items() for s in (Skill(name, card.description), *card.skills)]
        texts = [(f"{skill.name}: {skill.description}", *skill.examples) for _, skill in skills]
        scores = LexicalIndex([grams(" ".join(group)) for group in texts]).cosines(text)
        if encoder := self._encoder:
            for group in texts:
                if group not in self._centroids:
                    self._centroids[group] = unit(np.mean([encoder.encode(one) for one in group], axis=0))
            scores = 0.15 * scores + 0.85 * (np.array([self._centroids[g] for g in texts]) @ encoder.encode(text))
        best: dict[str, Match] = {}
        for row in np.argsort(-scores):
            name, skill = skills[row]
            best.setdefault(name, Match(name, float(scores[row]), skill.name, None))
        ranking = list(best.values())[:20]
        first = ranking[0]
        agents = [match.agent for match in ranking[:top] if match.score >= max(0.08, 0.85 * first.score)]
        if not agents and last is not None and last in cards:
            return Choice([last], ranking, 0.5, f"A follow-up stays with {last}.", True)
        reason = f'{first.agent} fits by its skill "{first.skill}".' if agents else "No agent's card fits the request."
        return Choice(agents, ranking, min(max(first.score, 0.0), 1.0), reason, len(agents) == 1)
