"""Turns scores into a choice. Margins are in deviations of chance, so they hold for any model."""

import math

import numpy as np

from moot_coordinator.routing.skills import words
from moot_coordinator.routing.skills.choice import Choice, Match
from moot_coordinator.routing.skills.index import Scores, TeamIndex, best_first
from moot_coordinator.routing.skills.pair import needed_pair
from moot_core.embedding.words import WORD

RANKING = 20
TIED = 0.2  # An agent this near the best is as good.
TWINS = 0.9  # The cosine from which two skills are the same skill.
CLEAR = 0.6  # A lead this long is sure.
COMMANDING = 1.15  # No pair overrules a lead this long. A lesson gives a little more.
SOLID = 2.0  # A fit this far above the bar is beyond doubt.
OWN_CLAUSE = 0.4  # The lead on one clause that earns a further agent its place.
THIRD_CLAUSE = 1.0  # The same once two are chosen, when a short lead is mostly a look-alike's.
BETTER = 1.5  # The lead that takes a short request away from the thread's last agent.
NEW_SUBJECT = 3.0  # The fit that takes even a fragment away from it.


def decide(text: str, index: TeamIndex, whole: Scores, parts: list[Scores], top: int, last: str | None) -> Choice:
    """`whole` is the request's scores, and `parts` its clauses'."""
    order = [int(agent) for agent in best_first(whole.score, RANKING)]
    ranking = [index.match(agent, whole) for agent in order]
    if last is not None and last in index.names and _follows_up(text, index, whole, index.names.index(last)):
        return Choice([last], ranking, 0.75, f"A short follow-up stays with {last}, who served the last request.", True)
    if not WORD.search(text):
        return Choice([], ranking, 0.0, "The request has no words to route by.", False)

    behind = (whole.score[order[0]] - whole.score) / index.deviation
    chosen = _candidates(index, whole, parts, top, [agent for agent in order if behind[agent] <= TIED])
    agents = sorted(list(chosen)[:top], key=lambda agent: behind[agent])
    if not agents:
        return Choice([], ranking, 0.0, f"No agent's card fits the request; the nearest is {ranking[0].agent}.", False)

    fit = float(chosen[agents[0]].fit[agents[0]])
    rival = next((agent for agent in order if agent not in agents), None)
    lead = math.inf
    if rival is not None:
        lead = float(behind[rival] - behind[agents[0]])
    margin = max(min(lead, fit * CLEAR / SOLID), 0)
    reason = "; ".join(_why(index.match(agent, chosen[agent])) for agent in agents)
    if rival is not None and lead < CLEAR:
        reason += f", but {index.names[rival]} is close"
    elif fit < SOLID:
        reason += ", but only weakly"
    names = [index.names[agent] for agent in agents]
    return Choice(names, ranking, round(margin / (margin + CLEAR), 3), f"{reason}.", margin >= CLEAR)


def _candidates(index: TeamIndex, whole: Scores, parts: list[Scores], top: int, tied: list[int]) -> dict[int, Scores]:
    """The agents that fit, in order of their claim, each with the scores that chose it. `tied` are the best."""
    fitting = [agent for agent in tied if whole.fit[agent] >= 0]
    chosen = dict.fromkeys(fitting[:1], whole)
    if top > 1:
        pair = needed_pair(index, whole, parts)
        if pair and _beyond_doubt(index, whole, fitting) <= pair.keys():
            chosen = pair
        one_will_do = len(chosen) == 1 and whole.request is not None
        if not one_will_do:
            _cover(chosen, parts, index, top)
    if top > 1 and len(chosen) == 1:
        for agent in fitting:
            if whole.fit[agent] >= SOLID and _are_twins(index, whole, fitting[0], agent):
                chosen.setdefault(agent, whole)
    owner = whole.owns_opening
    least_fit = SOLID if chosen else 0
    if owner is not None and whole.fit[owner] >= least_fit:
        chosen.setdefault(owner, whole)
    return chosen


def _beyond_doubt(index: TeamIndex, whole: Scores, best: list[int]) -> set[int]:
    """Those of the best that no pair may leave out, such as the agents that a lesson names."""
    runner_up = np.delete(whole.score, best).max(initial=-np.inf)
    leaders = [agent for agent in best if whole.score[agent] - runner_up >= COMMANDING * index.deviation]
    return {agent for agent in leaders if whole.fit[agent] >= 2 * SOLID}


def _are_twins(index: TeamIndex, whole: Scores, best: int, tied: int) -> bool:
    """Whether a tie comes of cards that say the same, or of a lesson for both. Without a model, any tie counts."""
    if whole.score[best] == whole.score[tied]:
        return True
    topics = index.best_topics([best, tied], whole.by_topic)
    return not topics or bool(topics[0].centroid @ topics[1].centroid >= TWINS)


def _cover(chosen: dict[int, Scores], parts: list[Scores], index: TeamIndex, top: int) -> None:
    """Adds agents for the clauses that those already chosen serve worse, the worst served first."""
    while parts and len(chosen) < top:
        offers = []
        least_lead = OWN_CLAUSE if len(chosen) < 2 else THIRD_CLAUSE
        for part in parts:
            best = int(part.score.argmax())
            served = max((part.score[agent] for agent in chosen), default=0)
            lead = float(part.score[best] - served) / index.deviation
            if lead >= least_lead and part.fit[best] >= SOLID:
                offers.append((lead, best, part))
        if not offers:
            return
        _, best, part = max(offers, key=lambda offer: offer[0])
        chosen[best] = part


def _follows_up(text: str, index: TeamIndex, scores: Scores, last: int) -> bool:
    if not words.may_follow_up(text):
        return False
    best = int(scores.score.argmax())
    lead = (scores.score[best] - scores.score[last]) / index.deviation
    least_fit = NEW_SUBJECT if words.is_fragment(text) else 0
    return bool(lead < BETTER or scores.fit[best] < least_fit)


def _why(match: Match) -> str:
    by = f'its skill "{match.skill}"'
    if match.skill == match.agent:
        by = "its description"
    reason = f"{match.agent} fits by {by}"
    if match.example:
        reason += f' (like "{match.example}")'
    return reason
