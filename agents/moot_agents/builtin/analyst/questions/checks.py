"""Stops a plan that follows the words, and would still mislead on this table's rows."""

from moot_agents.builtin.analyst.questions.plan import Choices, Plan, Unclear
from moot_agents.builtin.analyst.questions.schema import Schema
from moot_agents.builtin.analyst.questions.terms import Term
from moot_agents.builtin.analyst.questions.words import Kind
from moot_agents.builtin.markup import code


def check_conditions(plan: Plan, terms: list[Term], schema: Schema, choices: Choices) -> None:
    """ "Customers with revenue over 100" may be about each row, or about each customer's total."""
    grouped = {group.column for group in plan.groups}
    for condition in plan.filters:
        subjects = [term.named for term in terms if term.kind == Kind.COLUMN and term.column not in grouped]
        doubtful = []
        if condition.column.role == "measure":
            if condition.column == plan.figure.column:
                subjects += grouped
            doubtful = [subject for subject in subjects if not schema.is_unique(subject)]
        elif condition.may_span_rows:
            doubtful = [subject for subject in subjects if schema.varies(condition.column, subject)]
        for subject in doubtful:
            question = f"One {code(subject.name)} can have several rows. Keep each row where {condition.words}?"
            if choices.ask(question, ["yes", "no"]) == "no":
                raise Unclear("I can only test one row at a time. In SQL, use GROUP BY and HAVING.")


def check_mixtures(plan: Plan, schema: Schema) -> None:
    """Dollars are not added to euros, nor one March to another."""
    grouped = {group.column for group in plan.groups}
    used = grouped | {each.column for each in plan.filters}
    where = " AND ".join(each.sql for each in plan.filters) or "true"
    apart = []
    if plan.figure.function != "count" or any(column.role == "measure" for column in used):
        units = (("unit",), ("uom",), ("ccy",))
        apart += [each for each in schema.having("label", "id") if "currency" in each.words or each.words in units]
    if any(column.words in (("month",), ("quarter",)) for column in used):
        apart += [column for column in schema.having("year") if column not in used]
        dates = [column for column in schema.having("date") if not column.problem]
        if not schema.having("year") and any(len(schema.years(each, where)) > 1 for each in dates):
            raise Unclear("The rows are from several years. Name one.")
    for column in apart:
        if (column not in grouped or plan.ranking) and schema.figure(f"count(DISTINCT {column.sql})", where) > 1:
            raise Unclear(f"The rows differ in {code(column.name)}. Name one, or add {code('by ' + column.name)}.")
