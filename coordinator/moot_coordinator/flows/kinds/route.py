"""`route`: picks the agents that fit, and calls them at once."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, PositiveInt, TypeAdapter, model_validator

from moot_coordinator.directory.reserved_names import ROUTE_STRATEGIES
from moot_coordinator.flows.best_first import best_first
from moot_coordinator.flows.candidates import names_in
from moot_coordinator.flows.chart import Chart, End
from moot_coordinator.flows.deciding_agents import available, cards_of
from moot_coordinator.flows.fan_out import FanOut
from moot_coordinator.flows.functions import OrFunction
from moot_coordinator.flows.kinds.call import call_of
from moot_coordinator.flows.merging import merge
from moot_coordinator.flows.route_choice import (
    IN_DOUBT,
    NO_CARDS,
    FilesSeen,
    by_agent,
    by_lesson,
    by_skills,
    has_asked_router,
)
from moot_coordinator.flows.rules import Rule
from moot_coordinator.flows.scope import Outcome, Scope
from moot_coordinator.flows.step import AnyStep, Step
from moot_coordinator.journal.decisions import Decision
from moot_coordinator.journal.routing_choice import RoutingChoice
from moot_coordinator.routing.load_balancing import least_busy, round_robin
from moot_coordinator.routing.teaching import is_teachable
from moot_core import Card, Content, Failure
from moot_core.config import Place, fault, unknown

_AGENTS_LISTED = 20
_NOBODY_FITS = Decision[str]("nobody fits")
_NO_DEFAULT = Decision[bool]("no default")


def _check_route(value: Any) -> Any:
    if value != "all" and not (isinstance(value, list | tuple) and value and all(isinstance(v, str) for v in value)):
        raise ValueError("route is `all`, or a list of names such as [a, b]")
    return value


def _check_by(value: Any) -> Any:
    """Each shape is checked alone, so that an error speaks of the one that was meant."""
    return value if isinstance(value, str) else TypeAdapter(list[Rule]).validate_python(value)


class Route(FanOut):
    kind = "route"

    route: Annotated[Literal["all"] | list[str], BeforeValidator(_check_route)]
    by: OrFunction[Annotated[str | list[Rule], BeforeValidator(_check_by)]] = "skills"
    top: PositiveInt = 1
    default: AnyStep | None = None
    unsure: OrFunction[str | None] = None

    @model_validator(mode="after")
    def _can_work(self) -> Self:
        most = self.top
        if self.route != "all":
            most = min(most, len(self.route))
        if self._fewest > most:
            raise fault(("need",), f"need is {self.need}, but this route picks at most {most}. Raise `top`")
        if self.by == []:
            raise fault(("by",), "give at least one rule, such as {when: \"'refund' in input\", to: billing}")
        if self.unsure and self.by != "skills":
            raise fault(("unsure",), "unsure goes only with routing by skills")
        for index, rule in enumerate(self._rules):
            if self.route != "all" and rule.to not in self.route:
                raise fault(("by", index, "to"), unknown("name for this route", rule.to, self.route))
        return self

    @property
    def _fewest(self) -> int:
        return 1 if self.need == "all" else self.need

    @property
    def _rules(self) -> Sequence[Rule]:
        return () if isinstance(self.by, str) else self.by

    @property
    def takes_everyone(self) -> bool:
        return self.route == "all" and not self._rules

    def parts(self) -> Iterator[tuple[Place, Step | str]]:
        if self.route != "all":
            for index, name in enumerate(self.route):
                yield ("route", index), name
        for index, rule in enumerate(self._rules):
            yield ("by", index, "to"), rule.to
        if self.default:
            yield ("default",), self.default

    def agent_parts(self) -> Iterator[tuple[Place, str]]:
        yield from super().agent_parts()
        if isinstance(self.by, str) and self.by not in ROUTE_STRATEGIES:
            yield ("by",), self.by
        if self.unsure:
            yield ("unsure",), self.unsure

    def candidates(self, public: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(names_in(self.route, self, public)))

    def takes_all(self, names: Sequence[str]) -> bool:
        """A team of one has nothing to choose between and nowhere else to turn, so its agent judges for itself."""
        return self.route == "all" and len(names) == 1 and not (self.default or self.unsure)

    def draw(self, chart: Chart, before: list[End]) -> list[End]:
        strategy = self.by if isinstance(self.by, str) else "rules"
        top = f", top {self.top}" if self.top > 1 else ""
        choice = chart.node("choice", f"route by {strategy}{top}", before)
        if self.unsure:
            chart.link([End(choice, "if unsure")], chart.member(self.unsure), "maybe both ways")
        ways = [(rule.to, rule.when or "otherwise") for rule in self._rules]
        ways = ways or [(name, "") for name in self.candidates(chart.public_agents)]
        ends = self.draw_merge(chart, [End(chart.member(name, [End(choice, label)])) for name, label in ways])
        if self.default:
            ends += self.default.draw_whole(chart, [End(choice, "nobody fits")])
        return ends

    async def run(self, scope: Scope, content: Content) -> Outcome:
        run = scope.run
        names = available(self.candidates(run.directory.public), scope)
        seen = FilesSeen.at(scope, content).with_text(content)
        earlier = run.routed(scope.path, seen)
        taught = None
        if not earlier and self.by == "skills" and not has_asked_router(scope):
            taught = await by_lesson(scope, content, names, self.top)
        if not (earlier or taught):
            earlier = self._choice_to_retry(scope, seen, names)
        choice = earlier or taught or await self._choose(scope, content, names)
        if isinstance(choice, Failure):
            return choice
        enough = len(choice.agents) >= self._fewest
        default = None if enough else self._open_default(scope, is_first_time=not run.routed(scope.path, seen))
        if default and not earlier:
            is_named = default.callee and default.callee not in run.hidden
            taker = f"The default, {default.callee}," if is_named else "The default step"
            choice = replace(choice, reason=f"{choice.reason} {taker} takes it.")
        may_be_taught = self.by == "skills" and is_teachable(content.text)
        run.route(scope.path, seen, choice, content.text if may_be_taught else None)
        if enough:
            return await self._call(scope, content, choice)
        if default:
            run.notes[f"last {scope.path}"] = ""  # What follows up the default's answer is not for an earlier agent.
            return await default.execute(scope.child("@default", final=True), content)
        if run.decided(scope.path, NO_CARDS):
            return Failure("unreachable", choice.reason, "unstarted")
        return await self._nobody(scope, names, choice)

    def _open_default(self, scope: Scope, *, is_first_time: bool) -> Step | None:
        """There is none for a requester who may not use the one thing that it calls."""
        run, default = scope.run, self.default
        if is_first_time and default and not default.fallback and default.callee in run.hidden:
            run.pinned(scope.path, _NO_DEFAULT, lambda: True)
        return None if run.decided(scope.path, _NO_DEFAULT) else default

    def _choice_to_retry(self, scope: Scope, content: Content, names: Sequence[str]) -> RoutingChoice | None:
        """Rules are weighed afresh, since they can read more than the input. So is a choice that is no longer open."""
        choice = scope.run.routed_in_retried_run(scope.path, content)
        if choice is None or self._rules or has_asked_router(scope):
            return None
        if len(choice.agents) > self.top or not set(choice.agents) <= set(names):
            return None
        return choice

    async def _call(self, scope: Scope, content: Content, choice: RoutingChoice) -> Outcome:
        chosen = choice.agents
        scope.run.notes[f"last {scope.path}"] = chosen[0]
        final = scope.final and len(chosen) == 1 and self.merge == "sections"
        branches = [
            self.branch(call_of(name), replace(scope, frame=scope.fork(), final=final), content) for name in chosen
        ]
        if choice.strategy != IN_DOUBT or self.merge in ("json", "vote"):
            return await self.fan_out(scope, content, branches)
        sections = await self.gather(scope, branches)
        if isinstance(sections, Failure):
            return sections
        if not sections:
            return content.as_reply()
        sections = best_first(sections)
        scope.run.notes[f"last {scope.path}"] = sections[0].label
        return await merge(self.merge, sections, scope, content, as_list=False)

    async def _choose(self, scope: Scope, content: Content, names: Sequence[str]) -> RoutingChoice | Failure:
        run = scope.run
        if not isinstance(self.by, str):
            return await self._by_rules(scope, content)
        if has_asked_router(scope):
            return await by_agent(scope, content, names, self.top, self.unsure or self.by)
        if not names:
            return RoutingChoice(self.by, (), 0.0, "There is no agent to choose from.")
        if self.by == "skills":
            if self.takes_all(names):
                return RoutingChoice("skills", (names[0],), 1.0, f"{names[0]} is the only agent.")
            last = run.earlier_notes.get(f"last {scope.path}") or None
            return await by_skills(scope, content, names, self.top, self.unsure, last)
        if self.by not in ROUTE_STRATEGIES:
            return await by_agent(scope, content, names, self.top, self.by)
        await run.directory.cards(names)  # Until discovery has had its chance, every remote agent counts as down.
        turn = await run.next_turn(f"{self.by} {' '.join(names)}")
        share_out = round_robin if self.by == "round-robin" else least_busy
        return share_out(names, self.top, turn, run.directory)

    async def _by_rules(self, scope: Scope, content: Content) -> RoutingChoice:
        chosen: dict[str, str] = {}
        for rule in self._rules:
            if not await rule.matches(scope, content):
                continue
            # A rule with no `when` is for what is left over, not an addition to the rules that matched.
            if (rule.when or not chosen) and available([rule.to], scope):
                because = f"`{rule.when}`" if rule.when else "no other matched"
                chosen.setdefault(rule.to, f"{rule.to} since {because}")
            if len(chosen) == self.top:
                break
        if not chosen:
            return RoutingChoice("rules", (), 0.0, "No rule matched.")
        return RoutingChoice("rules", tuple(chosen), 1.0, f"By the rules, {'; '.join(chosen.values())}.")

    async def _nobody(self, scope: Scope, names: Sequence[str], choice: RoutingChoice) -> Failure:
        cards = await cards_of(names, scope)
        cause = "No agent fits this request."
        if choice.agents:
            cause = f"This request needs {self.need} agents, and only {len(choice.agents)} can take it."
        lines = [f"{cause} {choice.reason}"]
        lines.append("Rephrase it, or name an agent with `to`. This is what the team can do:")
        lines += [f"- {name}: {_about(cards.get(name))}" for name in names[:_AGENTS_LISTED]]
        if len(names) > _AGENTS_LISTED:
            lines.append(f"- and {len(names) - _AGENTS_LISTED} more")
        message = scope.run.pinned(scope.path, _NOBODY_FITS, lambda: "\n".join(lines))
        return Failure("no_agent", message, "unstarted")


def _about(card: Card | None) -> str:
    if card is None:
        return "(down, so not considered)"
    about = card.description or ", ".join(skill.name for skill in card.skills)
    return " ".join(about.split())[:300] or "(no description)"
