"""Reads a card as topics: one for each skill, and one for what the agent says of itself."""

import re
from dataclasses import dataclass

from moot_coordinator.routing.skills.lexical import Grams, grams
from moot_coordinator.routing.skills.words import as_identifier, gist, is_identifier
from moot_core.card import Card, Skill
from moot_core.embedding.words import WORD


@dataclass(frozen=True)
class Topic:
    """A heading and its examples. `skill` is the skill's name, or the agent's when `is_summary`."""

    skill: str
    heading: str
    examples: tuple[str, ...]
    grams: Grams
    is_summary: bool

    @property
    def texts(self) -> tuple[str, ...]:
        """What the model is given."""
        return (self.heading, *map(_example_text, self.examples))


def _example_text(example: str) -> str:
    if is_identifier(example):
        return as_identifier(example)
    return gist(example)


def topics_of(name: str, card: Card) -> list[Topic]:
    """At least one topic, however bare the card."""
    topics = [_topic(skill, is_summary=False) for skill in card.skills]
    # A card made from one line repeats it as its only skill.
    if not any(skill.description == card.description and _plain(skill.name) == _plain(name) for skill in card.skills):
        topics.append(_topic(Skill(name, card.description, tags=(card.name,)), is_summary=True))
    return topics


def _topic(skill: Skill, *, is_summary: bool) -> Topic:
    name, description = _plain(skill.name), skill.description.strip()
    heading = description if _plain(description) == name else ": ".join(filter(None, (name, description)))
    known = set(WORD.findall(heading.casefold()))
    tags = [tag for tag in skill.tags if not known.issuperset(_plain(tag).split())]
    if tags:
        heading += f" ({', '.join(tags)})"
    examples = tuple(dict.fromkeys(example for example in skill.examples if example.strip()))
    return Topic(skill.name, gist(heading), examples, grams(" ".join((heading, *examples))), is_summary)


def _plain(name: str) -> str:
    return " ".join(WORD.findall(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).casefold()
