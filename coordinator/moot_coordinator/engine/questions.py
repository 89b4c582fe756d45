"""Putting a run's questions to people, and waiting for their answers."""

from collections import defaultdict
from dataclasses import replace

from moot_coordinator.flows.activity import Gate
from moot_coordinator.flows.scope import Scope
from moot_coordinator.journal import events as ev
from moot_coordinator.journal.paths import numbered
from moot_coordinator.journal.writer import Journal
from moot_core.text import shorten

_ITEM_CHARACTERS = 60


class Asker:
    """Several branches may wait for one answer."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._gates: defaultdict[str, list[Gate]] = defaultdict(list)

    async def ask(self, scope: Scope, asked: ev.Asked) -> str:
        run = self._journal.state
        if asked.id not in run.asked:
            await self._journal.record(replace(asked, about=_about(scope)))
        if asked.id not in run.answers:
            gate = Gate(scope.activity)
            self._gates[asked.id].append(gate)
            try:
                await gate.wait()
            finally:
                self._gates[asked.id].remove(gate)
        return run.answers[asked.id].text

    def hear_answers(self) -> None:
        for key in self._gates.keys() & self._journal.state.answers.keys():
            for gate in self._gates[key]:
                gate.open()


def _about(scope: Scope) -> str:
    """Which item of a `map` a question is about, as in `item 2 (3rd) “lamp”`. The innermost comes first."""
    labels = []
    for index, item in reversed(scope.items):
        words = " ".join(item.text[:1000].split())
        labels.append(f"{numbered('item', index)} “{shorten(words, _ITEM_CHARACTERS)}”")
    return " of ".join(labels)
