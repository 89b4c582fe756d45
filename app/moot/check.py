"""Trying everything that a team depends on, without giving any agent work."""

import asyncio
import shutil
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import Literal

from moot.assembly import matcher_for
from moot.launch.local_endpoint import LocalEndpoint
from moot.launch.members import member_of
from moot.teamfile.errors import TeamError
from moot.teamfile.examples import check_for, examples_path, read_lessons
from moot.teamfile.paths import TeamPaths
from moot.teamfile.team import TeamSpec
from moot_coordinator.directory import Directory, Member, Replica
from moot_coordinator.engine.worktrees.repository import Repository, WorktreeError
from moot_coordinator.flows import Approve, Step
from moot_coordinator.flows.skill_routes import routed_by_skills, skill_routes
from moot_coordinator.flows.validation import descend
from moot_coordinator.journal.store import store_at
from moot_coordinator.routing.skill_matcher import SkillMatcher
from moot_core import Card
from moot_core.errors import StoreError
from moot_core.git import GitError
from moot_core.http.outgoing import Pool
from moot_protocol.a2a.client import CallError

_AGENT_SECONDS = 60
_STARTING_AT_ONCE = 4
_FEWEST_WORDS = 3
# Two cards are too alike when one's own words suit the other this nearly as well.
_ALIKE = 0.7


@dataclass(frozen=True)
class Finding:
    subject: str
    level: Literal["ok", "warning", "error"]
    message: str


async def check(team: TeamSpec, paths: TeamPaths) -> list[Finding]:
    agents, flows = team.lineup()
    starting = asyncio.Semaphore(_STARTING_AT_ONCE)

    async def check_member(member: Member) -> list[Finding]:
        if not member.policy.local:
            return await asyncio.gather(*(_check_replica(member, replica) for replica in member.replicas.values()))
        async with starting:
            (replica,) = member.replicas.values()
            try:
                return [await _check_replica(member, replica)]
            finally:
                await replica.endpoint.close()

    async with Pool(team.limits) as pool, Directory() as directory:
        directory.replace([member_of(name, agent, team, paths, pool, check=True) for name, agent in agents.items()])
        found = await asyncio.gather(*map(check_member, directory.members.values()))
        cards = {name: member.card for name, member in directory.members.items() if member.card}
        cards |= {name: flow.card(name) for name, flow in flows.items()}
        routes = [route.candidates(directory.public) for route in skill_routes(flows)]
        rivals = [{name: cards[name] for name in names if name in cards} for names in routes]
        routed_to = routed_by_skills(flows, directory.public)
    findings = [await _check_store(paths), *_check_approvers(team), *(finding for each in found for finding in each)]
    findings += await _check_worktrees(team, paths)
    findings += _check_examples(team, paths, routed_to)
    with closing(matcher_for(team, paths)) as matcher:
        for choice in (each for each in rivals if len(each) > 1):
            findings += await _check_cards(choice, matcher)
    return list(dict.fromkeys(findings))


def _check_approvers(team: TeamSpec) -> Iterator[Finding]:
    if team.auth:
        return
    for name, flow in team.flows.items():
        if any(isinstance(step, Approve) and step.by for _, step in descend(flow)):
            yield Finding(name, "error", "Nobody can give its approval, since `by` needs users. Add the key `auth`.")


async def _check_worktrees(team: TeamSpec, paths: TeamPaths) -> list[Finding]:
    steps = (step for flow in team.flows.values() for _, step in descend(flow))
    if not any(isinstance(step, Step) and step.worktree for step in steps):
        return []
    try:
        repository = await Repository.around(paths.workspace)
    except (WorktreeError, GitError) as error:
        return [Finding("worktrees", "error", str(error))]
    return [Finding("worktrees", "ok", f"They are copies of {repository.top}.")]


async def _check_store(paths: TeamPaths) -> Finding:
    try:
        async with store_at(paths.store):
            pass
    except StoreError as error:
        return Finding("store", "error", str(error))
    if isinstance(paths.store, str):  # A URL, which may hold a password.
        return Finding("store", "ok", "The PostgreSQL database answers.")
    if shutil.disk_usage(paths.store).free < 10_000_000:
        return Finding("store", "error", f"The disk of {paths.store} is full. Free some space, or run `moot prune`.")
    return Finding("store", "ok", str(paths.store))


async def _check_replica(member: Member, replica: Replica) -> Finding:
    number = list(member.replicas.values()).index(replica) + 1
    subject = member.name if len(member.replicas) == 1 else f"{member.name} (url {number})"
    try:
        async with asyncio.timeout(_AGENT_SECONDS):
            await (await replica.endpoint.connect()).probe()
    except CallError as error:
        return Finding(subject, "error", _start_error(replica) or str(error))
    except TimeoutError:
        return Finding(
            subject, "error", f"It did not respond in {_AGENT_SECONDS} s. Check it, its model and its tools."
        )
    if member.policy.local:
        return Finding(subject, "ok", "It starts, and has what it needs.")
    return Finding(subject, "ok", "It answers.")


def _start_error(replica: Replica) -> str | None:
    return replica.endpoint.start_error if isinstance(replica.endpoint, LocalEndpoint) else None


def _check_examples(team: TeamSpec, paths: TeamPaths, routed_to: list[str]) -> list[Finding]:
    path = examples_path(team, paths)
    if path is None:
        return []
    try:
        lessons = read_lessons(path, check_for(team, paths))
    except TeamError as error:
        return [Finding("examples", "error", str(error))]
    findings = [Finding("examples", "ok", f"Lessons in {path.name}: {len(lessons):,}.")]
    named = {name for lesson in lessons.values() for name in lesson.agents}
    for name in sorted(named.intersection([*team.agents, *team.flows]).difference(routed_to)):
        advice = f"The lessons for {name} do not count, since no route by skills can choose it."
        findings.append(Finding("examples", "warning", advice))
    return findings


def _words_of(card: Card) -> str:
    texts = [card.description, *(skill.description or skill.name for skill in card.skills)]
    return " ".join(dict.fromkeys(text for text in texts if text and text != card.name))


async def _check_cards(cards: Mapping[str, Card], matcher: SkillMatcher) -> list[Finding]:
    findings = []
    for name, card in cards.items():
        words = _words_of(card)
        if len(words.split()) < _FEWEST_WORDS and not any(skill.examples for skill in card.skills):
            advice = "Its card is too thin to route by. Give it a `description`, or `skills` with examples."
            findings.append(Finding(name, "warning", advice))
            continue
        scores = {match.agent: match.score for match in (await matcher.choose(words, cards, 1)).ranking}
        for other, score in scores.items():
            if other != name and score >= _ALIKE * scores.get(name, 0):
                advice = "Their cards are too alike to route between. Say how they differ, or give each examples."
                findings.append(Finding(" and ".join(sorted((name, other))), "warning", advice))
    why = (await matcher.choose("hello", cards, 1)).why_lexical
    if why:
        findings.append(Finding("routing", "warning", f"It goes by spelling alone, which is less accurate: {why}."))
    return findings
