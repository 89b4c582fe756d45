"""`question`: a person's answer is the step's reply."""

import unicodedata
from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from moot_coordinator.flows.chart import Chart, End
from moot_coordinator.flows.scope import Outcome, Scope
from moot_coordinator.flows.step import Step
from moot_coordinator.flows.templates import Template, render
from moot_core import Content, Reply
from moot_core.config import fault


def _check_choice(choice: str) -> str:
    if len(choice.strip().splitlines()) != 1:
        raise ValueError("a choice is one line of text, and not an empty one")
    if "{{" in choice:
        raise ValueError("a choice is plain text, not a template. Put what varies in `question`")
    return choice.strip()


class Ask(Step):
    kind = "question"

    question: Template
    choices: Annotated[list[Annotated[str, AfterValidator(_check_choice)]], Field(min_length=1)] | None = None

    @model_validator(mode="after")
    def _can_be_answered(self) -> Self:
        if not self.question.strip():
            raise fault(("question",), "the question is empty. Write what the person is asked")
        seen = set()
        for index, choice in enumerate(self.choices or ()):
            if choice in seen:
                raise fault(("choices", index), f"{choice!r} is among the choices twice. Remove one")
            seen.add(choice)
        return self

    def draw(self, chart: Chart, before: list[End]) -> list[End]:
        return [End(chart.node("person", f"question: {self.question}", before), " / ".join(self.choices or ()))]

    async def run(self, scope: Scope, content: Content) -> Outcome:
        text = (await render(self.question, scope, content)).text
        answer = await scope.run.ask(scope, text, content, self.choices or ())
        scope.frame.has_replied = True
        return Reply(answer)


def read_answer(answer: str, choices: Sequence[str]) -> str | None:
    """The choice that the answer means, as the flow spells it, or None. With no choices, any answer stands."""
    if not choices:
        return answer
    for simplify in (str.strip, _without_punctuation, _without_case):
        meant = [choice for choice in choices if simplify(choice) == simplify(answer)]
        if len(meant) == 1:
            return meant[0]
    return None


def _without_punctuation(text: str) -> str:
    """Without extra spaces and a closing full stop, unless that is all there is."""
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    return text.rstrip(".!。 ") or text


def _without_case(text: str) -> str:
    return _without_punctuation(text).casefold()
