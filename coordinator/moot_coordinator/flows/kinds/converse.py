"""`converse`: agents speak in turn."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import PositiveInt

from moot_coordinator.flows.candidates import Listed, all_or_list, drawn_names, pinned_names, too_few
from moot_coordinator.flows.chart import Chart, End, repeat
from moot_coordinator.flows.kinds.call import call_of
from moot_coordinator.flows.passing_on import in_words
from moot_coordinator.flows.scope import Outcome, Scope
from moot_coordinator.flows.step import Step
from moot_coordinator.flows.templates import Expression, holds
from moot_coordinator.flows.users_request import UsersRequest
from moot_coordinator.journal.decisions import Decision
from moot_core import Content, Failure
from moot_core.config import Place

_STATELESS = Decision[list[str]]("stateless")


class Converse(Step):
    kind = "converse"
    child_word = "turn"

    converse: Annotated[Listed, all_or_list(str, 2)]
    until: Expression | None = None
    max: PositiveInt = 10

    @property
    def takes_everyone(self) -> bool:
        return self.converse == "all"

    def parts(self) -> Iterator[tuple[Place, str]]:
        if self.converse != "all":
            for index, name in enumerate(self.converse):
                yield ("converse", index), name

    def draw(self, chart: Chart, before: list[End]) -> list[End]:
        first, *others = drawn_names(self.converse, self, chart)
        speakers = [chart.member(first, before)]
        for name in others:
            speakers.append(chart.member(name, [End(speakers[-1])]))
        return repeat(chart, speakers[0], [End(speakers[-1])], self.until, self.max)

    async def run(self, scope: Scope, content: Content) -> Outcome:
        speakers = pinned_names(self.converse, self, scope)
        if self.converse != "all":
            speakers = speakers or self.converse
        elif len(speakers) < 2:
            return too_few(speakers, 2, scope)
        stateless = scope.run.pinned(scope.path, _STATELESS, lambda: _stateless(speakers, scope))
        utterances: list[tuple[str, Content]] = [("user", content)]
        heard: dict[str, int] = {}
        for turn in range(self.max):
            speaker = speakers[turn % len(speakers)]
            unheard = utterances[heard.get(speaker, 0) :] or utterances[-1:]
            outcome = await call_of(speaker).execute(scope.child(turn), _hearing(unheard, scope))
            if isinstance(outcome, Failure) or (self.until is not None and await holds(self.until, scope, outcome)):
                return outcome
            utterances.append((speaker, outcome))
            if speaker not in stateless:
                heard[speaker] = len(utterances)
        scope.stop_at_max(self.max, "utterances")
        return utterances[-1][1].as_reply()


def _stateless(speakers: list[str], scope: Scope) -> list[str]:
    """Those with `history: true`, who are told everything at each turn."""
    members = scope.run.directory.members
    return [name for name in speakers if name in members and members[name].policy.hears == "all"]


def _hearing(news: list[tuple[str, Content]], scope: Scope) -> Content:
    """One utterance is passed on as it is; several say who spoke."""
    if len(news) == 1:
        return news[0][1]
    text = "\n\n".join(f"{speaker}: {reply.text}{in_words(reply, scope)}" for speaker, reply in news)
    kind = UsersRequest if isinstance(news[0][1], UsersRequest) else Content
    return kind(text, files=tuple(file for _, reply in news for file in reply.files))
