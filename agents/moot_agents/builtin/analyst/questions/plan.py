"""What a question was understood to mean, and the two ways of not understanding it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from moot_agents.builtin.analyst.questions.schema import Column


class Unclear(Exception):
    """The question has to be put another way."""


class Ambiguous(Exception):
    """The question can be answered once the user picks one of `options`."""

    def __init__(self, question: str, options: Sequence[str]) -> None:
        super().__init__(question)
        self.question, self.options = question, list(options)


@dataclass(frozen=True)
class Choices:
    """The user's answers so far, by the question that they answer."""

    made: Mapping[str, str]

    def ask(self, question: str, options: Sequence[str]) -> str:
        if self.made.get(question) in options:
            return self.made[question]
        raise Ambiguous(question, options)

    def column(self, question: str, columns: Sequence[Column]) -> Column:
        name = self.ask(question, [column.name for column in columns])
        return next(column for column in columns if column.name == name)


@dataclass(frozen=True)
class Filter:
    """`may_span_rows` marks a "not" or an "and": an order with no lamp is not an order with a row that is no lamp."""

    column: Column
    sql: str
    words: str
    keeps_blanks: bool = False
    may_span_rows: bool = False


@dataclass(frozen=True)
class Group:
    """`period` cuts a column of dates into days, months, quarters or years."""

    column: Column
    period: str | None = None


@dataclass(frozen=True)
class Figure:
    """`function` is sum, avg, median, min, max or count. A count is of rows, or of a column's distinct values.

    With `per`, the function is applied to the totals of those groups, as in an average order.
    """

    function: str
    column: Column | None = None
    per: Group | None = None


@dataclass(frozen=True)
class Ranking:
    places: int
    highest_first: bool


@dataclass(frozen=True)
class Plan:
    """A ranking with no groups ranks the rows themselves."""

    figure: Figure
    groups: tuple[Group, ...] = ()
    ranking: Ranking | None = None
    filters: tuple[Filter, ...] = ()
