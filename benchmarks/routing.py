"""Measures routing by skill beside a plain reference design.

    python -m benchmarks.routing FOLDER

FOLDER holds one folder for each set, with `cards.json` (a list of A2A cards) and `queries.jsonl` (lines of
`{"text", "agents"}`, where no agents means that nobody fits). Lines count from 0. The even and the odd ones are
reported apart, so that constants can be chosen on one half and judged on the other.
"""

import argparse
import json
import random
import statistics
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from moot_coordinator.routing.skills import SkillRouter
from moot_coordinator.routing.skills.lexical import LexicalIndex, grams
from moot_coordinator.routing.skills.router import DEFAULT_MODEL
from moot_core.card import Card, Skill
from moot_core.embedding.encoder import Encoder, unit
from moot_core.embedding.model_files import find_model


@dataclass(frozen=True)
class LabelledSet:
    name: str
    cards: dict[str, Card]
    queries: list[tuple[str, set[str]]]

    @property
    def needs_pairs(self) -> bool:
        return any(len(agents) > 1 for _, agents in self.queries)

    def halves(self) -> list["LabelledSet"]:
        return [
            replace(self, name=f"{self.name}, even lines", queries=self.queries[0::2]),
            replace(self, name=f"{self.name}, odd lines", queries=self.queries[1::2]),
        ]


class Reference:
    """One centroid a skill; 0.85 x its cosine + 0.15 x n-gram TF-IDF; an agent scores as its best skill."""

    def __init__(self, encoder: Encoder, cards: dict[str, Card]) -> None:
        self._encoder = encoder
        self._owners = [name for name, card in cards.items() for _ in card.skills]
        skills = [skill for card in cards.values() for skill in card.skills]
        self._centroids = unit(
            np.array([sum(encoder.encode(text).vector for text in (s.description, *s.examples)) for s in skills])
        )
        self._lexical = LexicalIndex([grams(" ".join((s.name, s.description, *s.examples))) for s in skills])

    def rank(self, text: str) -> list[str]:
        scores = 0.85 * self._centroids @ self._encoder.encode(text).vector + 0.15 * self._lexical.cosines(text)
        return list(dict.fromkeys(self._owners[row] for row in np.argsort(-scores)))


def load(folder: Path) -> LabelledSet:
    cards = {
        card["name"]: Card(
            card["name"],
            card["description"],
            tuple(
                Skill(s["name"], s["description"], tuple(s.get("tags", ())), tuple(s.get("examples", ())))
                for s in card["skills"]
            ),
        )
        for card in json.loads((folder / "cards.json").read_bytes())
    }
    lines = map(json.loads, (folder / "queries.jsonl").read_bytes().splitlines())
    return LabelledSet(folder.name, cards, [(line["text"], set(line["agents"])) for line in lines])


def percent(outcomes: Iterable[bool]) -> str:
    counted = list(outcomes)
    return f"{100 * statistics.mean(counted):.1f}" if counted else "-"


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print()
    for row in (heads, ["---"] * len(heads)):
        print("|", " | ".join(row), "|")
    for row in rows:
        print("|", " | ".join(row), "|", flush=True)


def single_row(router: SkillRouter, encoder: Encoder, data: LabelledSet) -> list[str]:
    reference = Reference(encoder, data.cards)
    choices = [(router.choose(text, data.cards), agents) for text, agents in data.queries]
    fair = [(choice, agents) for choice, agents in choices if agents]
    named = [len(router.choose(text, data.cards, top=2).agents) for text, agents in data.queries if agents]
    return [
        data.name,
        percent(reference.rank(text)[0] in agents for text, agents in data.queries if agents),
        percent(choice.ranking[0].agent in agents for choice, agents in fair),
        percent(bool(choice.agents) for choice, _ in fair),
        percent(not choice.agents for choice, agents in choices if not agents),
        percent(choice.sure for choice, _ in choices),
        percent(choice.agents[0] in agents for choice, agents in choices if choice.sure),
        percent(count == 1 for count in named if count),
    ]


def pair_row(router: SkillRouter, encoder: Encoder, data: LabelledSet) -> list[str]:
    reference = Reference(encoder, data.cards)
    return [
        data.name,
        percent(set(reference.rank(text)[:2]) == agents for text, agents in data.queries),
        percent(set(router.choose(text, data.cards, top=2).agents) == agents for text, agents in data.queries),
    ]


def small_team_row(router: SkillRouter, data: LabelledSet) -> list[str]:
    """Twenty random teams of each size, each asked up to 40 of its own agents' requests."""
    row = [data.name]
    for size in (2, 3, 5):
        draw = random.Random(size)
        choices = []
        for _ in range(20):
            team = {name: data.cards[name] for name in draw.sample(list(data.cards), size)}
            own = [(text, agents) for text, agents in data.queries if agents & team.keys()][:40]
            choices += [(set(router.choose(text, team, top=3).agents), agents) for text, agents in own]
        row.append(f"{percent(got == want for got, want in choices)} / {percent(not got for got, _ in choices)}")
    return row


def speed_row(router: SkillRouter, encoder: Encoder, data: LabelledSet, size: int) -> list[str]:
    """Copies of the set's cards make up the team. The three take turns, so that load slows them alike."""
    copies = enumerate(islice(cycle(data.cards.values()), size))
    cards = {f"{card.name}-{number}": replace(card, name=f"{card.name}-{number}") for number, card in copies}
    router.choose("warm up", cards)
    contenders: list[Callable[[str], object]] = [
        Reference(encoder, cards).rank,
        lambda text: router.choose(text, dict(cards)),
        lambda text: router.choose(text, dict(cards), top=3),
    ]
    times: list[list[float]] = [[] for _ in contenders]
    for text, _ in data.queries[:300]:
        for contender, taken in zip(contenders, times, strict=True):
            start = time.perf_counter()
            contender(text)
            taken.append(1000 * (time.perf_counter() - start))
    return [f"{size:,}", *(f"{np.median(taken):.1f} / {np.quantile(taken, 0.95):.1f}" for taken in times)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default=DEFAULT_MODEL, help="a Hugging Face id or a folder")
    arguments = parser.parse_args()
    sets = [load(path.parent) for path in sorted(arguments.folder.glob("*/cards.json"))]
    singles = [data for data in sets if not data.needs_pairs]
    if not singles:
        parser.error(f"{arguments.folder} holds no set of single-agent requests: see --help for the layout")
    encoder = Encoder(find_model(arguments.model))
    with tempfile.TemporaryDirectory() as cache:
        router = SkillRouter(Path(cache), arguments.model)
        table(
            ["Set", "Reference top-1", "Moot top-1", "Kept", "Refused", "Sure", "Right when sure", "One agent"],
            (single_row(router, encoder, half) for data in singles for half in data.halves()),
        )
        table(
            ["Set", "Reference, exact pair", "Moot, exact pair"],
            (pair_row(router, encoder, half) for data in sets if data.needs_pairs for half in data.halves()),
        )
        table(
            ["Small teams: exact / refused", "2 agents", "3 agents", "5 agents"],
            (small_team_row(router, half) for data in singles for half in data.halves()),
        )
        table(
            ["Agents", "Reference, ms (median / 95th)", "Moot, top 1", "Moot, top 3"],
            (speed_row(router, encoder, singles[-1], size) for size in (200, 2000)),
        )


if __name__ == "__main__":
    main()
