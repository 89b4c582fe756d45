"""Making one reply of several."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from moot_coordinator.flows.deciding_agents import background
from moot_coordinator.flows.passing_on import attachments, in_words
from moot_coordinator.flows.scope import Outcome, Scope, Skipped
from moot_coordinator.flows.worktree import ReplyWithChanges, describe_changes, own_text
from moot_core import Content, Failure, File, Reply
from moot_core.hints import Hints


@dataclass(frozen=True)
class Section:
    label: str
    outcome: Outcome | Skipped

    @property
    def value(self) -> Any:
        if isinstance(self.outcome, Skipped):
            return None
        if isinstance(self.outcome, Failure):
            return {"error": {"code": self.outcome.code, "message": self.outcome.message}}
        return self.outcome.text if self.outcome.data is None else self.outcome.data

    def __str__(self) -> str:
        assert not isinstance(self.outcome, Skipped)
        if isinstance(self.outcome, Failure):
            return f"## {self.label}\n\nFailed ({self.outcome.code}): {self.outcome.message}"
        return f"## {self.label}\n\n{self.outcome.text.strip(chr(10)).rstrip()}"


def labelled(labels: Sequence[str | None], outcomes: Mapping[int, Outcome | Skipped]) -> list[Section]:
    """A branch with no label goes by its index, and a repeated label gets its index too."""
    uses = Counter(labels)

    def label_of(index: int) -> str:
        label = labels[index]
        if label is None:
            return str(index)
        return f"{label} ({index})" if uses[label] > 1 else label

    return [Section(label_of(index), outcome) for index, outcome in outcomes.items()]


def as_sections(sections: Sequence[Section]) -> Reply:
    if len(sections) == 1 and isinstance(sections[0].outcome, Reply):
        return sections[0].outcome
    return Reply("\n\n".join(map(str, sections)), files=_files(sections))


async def merge(method: str, sections: Sequence[Section], scope: Scope, content: Content, *, as_list: bool) -> Outcome:
    if method == "json" and as_list:  # A skipped item keeps its place, so that positions match those of the items.
        return _as_json([each.value for each in sections], sections)
    sections = [each for each in sections if not isinstance(each.outcome, Skipped)]
    if method == "sections":
        return as_sections(sections)
    if method == "json":
        return _as_json({each.label: each.value for each in sections}, sections)
    if method == "vote":
        return _vote(sections, scope)
    return await _by_agent(method, sections, scope, content)


def _as_json(data: Any, sections: Sequence[Section]) -> Reply:
    return Reply(Reply.of_data(data).text, data, _files(sections))


def _files(sections: Sequence[Section]) -> tuple[File, ...]:
    replies = (section.outcome for section in sections if isinstance(section.outcome, Reply))
    return tuple(dict.fromkeys(file for reply in replies for file in reply.files))


def ballot(text: str) -> str:
    return text.strip().casefold()


def _vote(sections: Sequence[Section], scope: Scope) -> Outcome:
    ballots: dict[str, list[Reply]] = {}
    for section in sections:
        if isinstance(section.outcome, Reply):
            ballots.setdefault(ballot(own_text(section.outcome)), []).append(section.outcome)
    most = max(map(len, ballots.values()))
    leaders = [replies[0] for replies in ballots.values() if len(replies) == most]
    if len(leaders) == 1:
        return leaders[0]
    tied = " and ".join(repr(reply.text.strip()[:80]) for reply in leaders[:5])
    return Failure("tie", f"Step {scope.path}: the vote is tied between {tied}. Add a voter, or a `fallback`.")


async def _by_agent(agent: str, sections: Sequence[Section], scope: Scope, content: Content) -> Outcome:
    context, facts = background(scope, content)
    prompt = (
        "Write one answer to the request from the replies below. Keep their facts, figures and file references, "
        "add none of your own, and say so where a reply failed or two disagree.\n\n"
        f"{context}\n\n# Replies\n\n" + "\n\n".join(_shown(section, scope) for section in sections)
    )
    facts |= {"role": "merge", "replies": [_facts_of(section) for section in sections]}
    inner = scope.child("@merge", final=True).child(agent, final=True, fresh=True)
    files = attachments([*content.files, *_files(sections)], scope)
    outcome = await scope.run.call(inner, agent, Content(prompt, facts, files), hints=Hints(role="merge"))
    if isinstance(outcome, Failure):
        return outcome
    scope.frame.remember(agent, outcome)
    scope.note_reply(agent, outcome)
    return replace(outcome, files=_files([*sections, Section(agent, outcome)]))


def _facts_of(section: Section) -> dict[str, Any]:
    facts = {"label": section.label, "reply": section.value}
    if isinstance(section.outcome, ReplyWithChanges):
        facts["changes"] = describe_changes(section.outcome.patch)
    return facts


def _shown(section: Section, scope: Scope) -> str:
    if isinstance(section.outcome, Reply):
        return str(section) + in_words(section.outcome, scope)
    return str(section)
