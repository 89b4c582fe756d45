"""Reads a question, and its follow-ups, against one table."""

from dataclasses import replace

from moot_agents.builtin.analyst.questions.grammar import Grammar
from moot_agents.builtin.analyst.questions.plan import Ambiguous, Choices, Plan, Unclear
from moot_agents.builtin.analyst.questions.schema import Schema
from moot_agents.builtin.analyst.questions.terms import Scanner, Term, column_term
from moot_agents.builtin.analyst.questions.words import Kind
from moot_agents.builtin.markup import code, some

_MOST_COLUMNS_TRIED = 60


class UnknownWord(Ambiguous):
    """A word that the table lacks stands where a column's name could."""


def read(turns: list[str], schema: Schema, choices: Choices) -> Plan:
    plan = None
    for turn in turns:
        plan = _read_turn(Scanner(turn, schema, choices).terms(), schema, choices, plan)
    assert plan
    return plan


def _read_turn(terms: list[Term], schema: Schema, choices: Choices, earlier: Plan | None) -> Plan:
    grammar = Grammar(schema, choices)
    unknown = [term for term in terms if term.kind == Kind.UNKNOWN]
    if not unknown:
        return grammar.plan(terms, earlier)
    word = unknown[0]
    meanings = {"the rows": Term(Kind.ROWS, word.text, "row")}
    meanings |= {column.name: column_term(column, word.text) for column in schema.columns[:_MOST_COLUMNS_TRIED]}
    fitting = {}
    if len(unknown) == 1 and word.text.isalpha():
        for name, meaning in meanings.items():
            if _fits(meaning, terms[: terms.index(word)], terms[terms.index(word) + 1 :]):
                fitting[name] = [replace(meaning, after=word.after) if term is word else term for term in terms]
    if not fitting:
        raise Unclear(f"I did not understand {some([term.text for term in unknown])}.")
    question = f"No column or value is called {code(word.text)}. What is meant?"
    if choices.made.get(question) not in fitting:
        raise UnknownWord(question, list(fitting))
    return grammar.plan(fitting[choices.made[question]], earlier)


def _fits(meaning: Term, before: list[Term], after: list[Term]) -> bool:
    """Only a noun that stands alone may be a column: "net" in "net revenue" is not."""
    if after and after[0].kind in "MCRGAXTNP" and not after[0].after:
        return False
    lead = before[-1].kind if before else None
    is_ranked = any(term.kind in "TW" for term in before)
    if lead in (Kind.AGGREGATE, Kind.EXTREME, Kind.HOW_MUCH, None) or (lead == Kind.BY and is_ranked):
        return meaning.kind == Kind.MEASURE
    if lead in (Kind.COUNT, Kind.DISTINCT):
        return True
    return meaning.kind == Kind.COLUMN and (
        lead in (Kind.BY, Kind.WHICH, Kind.TOP) or (lead == Kind.NUMBER and is_ranked)
    )
