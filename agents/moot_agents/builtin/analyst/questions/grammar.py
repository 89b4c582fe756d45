"""Reads a question's terms as a plan. A question that is not wholly one of the known forms is not answered."""

import re
from dataclasses import replace

from moot_agents.builtin.analyst.questions.checks import check_conditions, check_mixtures
from moot_agents.builtin.analyst.questions.dates import date_column
from moot_agents.builtin.analyst.questions.filters import FilterReader, check_unit
from moot_agents.builtin.analyst.questions.plan import Choices, Figure, Group, Plan, Ranking, Unclear
from moot_agents.builtin.analyst.questions.schema import Column, Schema
from moot_agents.builtin.analyst.questions.terms import Term, column_term, shape
from moot_agents.builtin.analyst.questions.words import MONEY, Kind, key
from moot_agents.builtin.markup import code

_FUNCTIONS = {"total": "sum", "average": "avg", "highest": "max", "lowest": "min"}
_DATE_ENDS = {"max": "max", "latest": "max", "min": "min", "earliest": "min"}
_HIGH = ("max", "most", "commonest")
_FORMS = "I work out one total, count, average, median, extreme or ranking at a time."
# The letters are those of `Kind`.
_RANKINGS = (
    "[WQ]?(?P<order>T)(?P<places>n?)(?P<group>[CPRM])(?:B(?P<figure>.+))?",
    "[WQ]?(?P<places>n)(?P<order>[XT])(?P<group>[CPRM])(?:B(?P<figure>.+))?",
    "W?(?P<places>n?)(?P<group>[CPRQ])(?P<order>X)(?P<figure>.*)",
    "[WQ]?(?P<order>X)(?P<places>n?)(?P<group>[CP])(?:B(?P<figure>.+))?",
)


class Grammar:
    def __init__(self, schema: Schema, choices: Choices) -> None:
        self._schema, self._choices = schema, choices

    def plan(self, terms: list[Term], earlier: Plan | None = None) -> Plan:
        """A follow-up changes what it names in the `earlier` plan, and keeps the rest."""
        reader = FilterReader(self._schema, self._choices)
        reader.read(terms)
        rest = [term for term in reader.rest if term.kind != Kind.UNIT]
        rest = [term for at, term in enumerate(rest) if not (term.meaning == "," and shape(rest)[at + 1 :][:1] in "BW")]
        filters = tuple(reader.filters)
        if earlier:
            changed = {each.column for each in filters}
            filters = (*(each for each in earlier.filters if each.column not in changed), *filters)
            plan = self._follow_up(rest, earlier)
        else:
            plan = self._ranking(rest) or self._summary(rest)
        plan = replace(plan, filters=filters)
        for unit in (term for term in reader.rest if term.kind == Kind.UNIT):
            if not plan.figure.column:
                raise Unclear(f"I did not understand {code(unit.text)}.")
            check_unit(unit, plan.figure.column)
        check_conditions(plan, rest, self._schema, self._choices)
        check_mixtures(plan, self._schema)
        return plan

    def _follow_up(self, terms: list[Term], earlier: Plan) -> Plan:
        letters = shape(terms)
        if not terms:
            return earlier
        if re.fullmatch("B[CP](?:a?B?[CP])*|P", letters):
            groups = tuple(self._group(term) for term in terms if term.kind in "CP")
            return Plan(earlier.figure, groups)
        column = earlier.figure.column
        if letters == "A" and column and earlier.figure.function != "count":
            return replace(earlier, figure=replace(earlier.figure, function=terms[0].meaning))
        plan = self._ranking(terms) or self._summary(terms)
        if plan.groups or plan.ranking:
            return plan
        return replace(earlier, figure=plan.figure)

    def _ranking(self, terms: list[Term]) -> Plan | None:
        match = next(filter(None, (re.fullmatch(form, shape(terms)) for form in _RANKINGS)), None)
        if not match:
            return None
        order, subject = terms[match.start("order")], terms[match.start("group")]
        measured = terms[slice(*match.span("figure"))]
        if order.meaning in ("latest", "earliest") or (
            subject.column and subject.column.role == "date" and not measured
        ):
            return None
        places = "1"
        if match["places"]:
            places = terms[match.start("places")].meaning
        elif order.kind == Kind.TOP and subject.text.lower().endswith("s"):
            places = "10"
        if not places.isdecimal() or not 0 < int(places) <= 100:
            raise Unclear("A ranking has from 1 to 100 places.")
        ranking = Ranking(int(places), order.meaning in _HIGH)
        if subject.kind in "MR":
            if subject.kind == Kind.MEASURE:
                measured = [subject, *measured]
            if not re.fullmatch("[MG]?", shape(measured)) or order.meaning == "commonest":
                raise Unclear(_FORMS)
            return Plan(Figure("max", self._measure(measured)), (), ranking)
        group = self._who() if subject.kind == Kind.WHO else self._group(subject)
        if order.meaning == "commonest" and not measured:
            return Plan(Figure("count"), (group,), ranking)
        is_count = order.meaning in ("most", "fewest")
        is_size = order.kind == Kind.TOP or order.text.lower() in ("largest", "biggest", "smallest")
        if not measured and match.start("order") < match.start("group") and not is_size:
            raise Unclear(f"The values of {code(group.column.name)} have no order that I know. Say `by` what.")
        if not measured and not self._only_amount():
            options = ["the number of rows", *(column.name for column in self._schema.having("measure"))]
            chosen = self._choices.ask("What should I rank them by?", options)
            if chosen == options[0]:
                return Plan(Figure("count"), (group,), ranking)
            measured = [column_term(self._schema.named(chosen), chosen)]
        if order.kind == Kind.TOP and shape(measured) == "C" and not self._is_row_key(measured[0]):
            raise Unclear(f"To rank by a count, say {code('by number of ' + measured[0].text)}.")
        if not is_count and self._is_money(measured) and measured[0].text.lower() == measured[0].meaning:
            function = "max" if ranking.highest_first else "min"  # Their largest expense, not their expenses.
            return Plan(Figure(function, self._measure(measured)), (group,), ranking)
        if re.fullmatch("D?[CR]", shape(measured)) and not (
            is_count or order.kind == Kind.TOP or self._is_money(measured)
        ):
            raise Unclear(f"Say `most` or `fewest` to count, or name the column to be {code(order.text)}.")
        if is_count and shape(measured) == "R" and self._is_money(measured):
            options = ["the number of rows", "the total"]
            if self._choices.ask(f"What is meant by {code(measured[0].text)}?", options) == options[0]:
                return Plan(Figure("count"), (group,), ranking)
        extreme = "highest" if ranking.highest_first else "lowest"
        return Plan(self._figure(measured, (group,), extreme), (group,), ranking)

    def _summary(self, terms: list[Term]) -> Plan:
        match = re.fullmatch("(?P<figure>[^B]*)(?P<groups>B[CPMR](?:aB?[CPM]|B[CPM])*)?(?P<last>A?)", shape(terms))
        if not match:
            raise Unclear(_FORMS)
        measured = terms[slice(*match.span("last"))] + terms[: match.end("figure")]
        grouping = terms[slice(*match.span("groups"))]
        is_mean = bool(measured) and measured[0].meaning in ("avg", "median")
        if not is_mean and re.fullmatch("A?P.+", shape(measured)):  # Monthly revenue
            period = measured.pop(shape(measured).index("P"))
            if period.text.lower() == period.meaning:
                raise Unclear(_FORMS)
            grouping.append(period)
        is_grouped_mean = is_mean and re.fullmatch("A[MGR]?B[CPR].*", shape(measured + grouping))
        if is_grouped_mean and self._is_mean_of_totals(measured, *grouping[:2]):
            measured.insert(1, replace(grouping[1], after=("per",)))
            grouping = grouping[2:]
        if "R" in shape(grouping) or not measured:
            raise Unclear(_FORMS)
        groups = tuple(dict.fromkeys(self._group(term) for term in grouping if term.kind in "CPM"))
        figure = self._figure(measured, groups, "highest")
        if any(group.column == figure.column for group in groups):
            if figure.function != "count":
                raise Unclear(_FORMS)
            figure = Figure("count")
        return Plan(figure, groups)

    def _is_mean_of_totals(self, measured: list[Term], by: Term, subject: Term) -> bool:
        """ "Average revenue per customer" may be one figure, or one for each customer."""
        if by.meaning != "per":
            return False
        if subject.kind == Kind.ROWS or self._is_row_key(subject):
            return True
        if not self._measure(measured[1:]).is_additive:
            return False
        options = ["one figure, from their totals", "a figure for each"]
        return self._choices.ask(f"What is meant by {code('per ' + subject.text)}?", options) == options[0]

    def _figure(self, terms: list[Term], groups: tuple[Group, ...], extreme: str) -> Figure:
        # "Revenue of cancelled orders" ends in a noun that adds nothing.
        if re.fullmatch(".*[MG][CR]", shape(terms)) and self._is_row_key(terms[-1]) and shape(terms)[0] != "N":
            noun = terms[-1]
            terms = terms[:-1]
            if noun.kind == Kind.COLUMN and re.fullmatch("[AX][MG]", shape(terms)):
                terms = [terms[0], noun, terms[1]]
        if re.fullmatch("H.+", shape(terms)) or shape(terms) == "H":
            return Figure("sum", self._measure(terms[1:]))
        if re.fullmatch("[MG]A|[CR]N", shape(terms)):
            terms = terms[::-1]
        letters = shape(terms)
        if letters == "NM" and terms[1].named.is_additive and not MONEY & set(terms[1].named.words):
            return Figure("sum", self._measure(terms[1:]))  # How many units
        if re.fullmatch("N|N?D?[CR]|NDM", letters) and not (letters == "R" and self._is_money(terms)):
            if letters == "C" and not groups:
                raise Unclear(_FORMS)
            return self._count(terms)
        if letters == "XC" and terms[1].named.role in ("date", "year") and terms[0].meaning in _DATE_ENDS:
            return Figure(_DATE_ENDS[terms[0].meaning], _readable(terms[1].named))
        if re.fullmatch("A[CR]", letters) and terms[0].meaning == "sum" and not self._is_money(terms[1:]):
            options = [f"the number of {terms[1].text}", *(column.name for column in self._schema.having("measure"))]
            chosen = self._choices.ask(f"What is meant by {code(f'{terms[0].text} {terms[1].text}')}?", options)
            if chosen == options[0]:
                return self._count(terms[1:])
            return Figure("sum", _readable(self._schema.named(chosen)))
        match = re.fullmatch("([AX]?)([CPR]?)([MGR]?)", letters)
        if not match:
            raise Unclear(_FORMS)
        if match[2] == "C" and not match[3] and not self._is_row_key(terms[-1]):
            raise Unclear(terms[-1].named.problem or f"{code(terms[-1].named.name)} does not hold numbers.")
        column = self._measure([term for term in terms if term.kind in "MGR"][-1:])
        function = terms[0].meaning if match[1] else self._unstated_function(column, groups, extreme)
        if function not in ("sum", "avg", "median", "min", "max"):
            raise Unclear(f"I did not understand {code(terms[0].text)} here.")
        is_of_one_unit = column.words[0] == "unit" and not column.is_additive
        if function == "sum" and is_of_one_unit and key(terms[-1].text) != column.words:
            raise Unclear(f"{code(column.name)} is for one unit, and I multiply no columns.")
        if match[2] in ("C", "P"):
            return Figure(function, column, self._per(terms[match.start(2)], function, column))
        return Figure(function, column)

    def _per(self, term: Term, function: str, column: Column) -> Group | None:
        """An order may have several rows, which are added up before the orders are compared."""
        group = self._group(term)
        if function == "sum" and term.kind == Kind.COLUMN and group.column.role == "id":
            return None
        if function != "sum" and not group.period and self._schema.is_unique(group.column):
            return None
        if function == "sum" or not column.is_additive:
            raise Unclear(f"I cannot tell how to combine the rows of each {code(term.text)}. Say `by` to group them.")
        if not group.period and group.column.role != "id" and not self._is_row_key(term) and "per" not in term.after:
            question = f"Should I first add up the rows of each {code(group.column.name)}?"
            if self._choices.ask(question, ["yes", "no"]) == "no":
                return None
        return group

    def _count(self, terms: list[Term]) -> Figure:
        if "DR" in shape(terms):
            raise Unclear("Name the column whose different values I should count.")
        column = terms[-1].column
        if not column:
            keys = [each for each in self._schema.columns if each.words == ("id",)]
            repeats = keys and terms[-1].meaning != "row" and not self._schema.is_unique(keys[0])
            if repeats and not self._means_rows(keys[0]):
                return Figure("count", keys[0])
            return Figure("count")
        names_rows = "D" not in shape(terms) and column.role != "id" and self._schema.row_noun in column.words
        if names_rows and not self._schema.is_unique(column) and self._means_rows(column):
            return Figure("count")
        return Figure("count", _readable(column))

    def _means_rows(self, column: Column) -> bool:
        options = ["the rows", f"the different values of {column.name}"]
        return self._choices.ask(f"{code(column.name)} repeats. What should I count?", options) == options[0]

    def _unstated_function(self, column: Column, groups: tuple[Group, ...], extreme: str) -> str:
        if column.is_additive:
            return "sum"
        if any(not group.period and self._schema.is_unique(group.column) for group in groups):
            return _FUNCTIONS[extreme]
        return _FUNCTIONS[self._choices.ask(f"Which figure of {code(column.name)}?", ["total", "average", extreme])]

    def _measure(self, terms: list[Term]) -> Column:
        if shape(terms) == "M":
            return _readable(terms[0].named)
        measures = self._schema.having("measure")
        if not re.fullmatch("[GR]?", shape(terms)):
            raise Unclear(_FORMS)
        if not measures:
            raise Unclear("It has no column of numbers.")
        if self._only_amount() or (len(measures) == 1 and not terms):
            return _readable(measures[0])
        return _readable(self._choices.column("Which column should I measure?", measures))

    def _only_amount(self) -> bool:
        measures = self._schema.having("measure")
        return len(measures) == 1 and measures[0].is_additive and bool(MONEY & set(measures[0].words))

    def _group(self, term: Term) -> Group:
        if term.kind != Kind.PERIOD:
            return Group(_readable(term.named))
        column = date_column(self._schema, self._choices, years_will_do=term.meaning == "year")
        return Group(column, term.meaning if column.role == "date" else None)

    def _who(self) -> Group:
        labels = self._schema.having("label", "id")
        names = [column for column in labels if column.words in (("name",), ("full", "name"))]
        if len(names) == 1:
            return Group(names[0])
        if not labels:
            raise Unclear("It has no column of names.")
        return Group(self._choices.column("Which column says who?", labels))

    def _is_money(self, terms: list[Term]) -> bool:
        return shape(terms) == "R" and terms[0].meaning in MONEY

    def _is_row_key(self, term: Term) -> bool:
        if term.kind == Kind.ROWS:
            return True
        first_id = self._schema.having("id")[:1] == [term.column] == self._schema.columns[:1]
        return term.kind == Kind.COLUMN and (first_id or term.named.words[0] == self._schema.row_noun)


def _readable(column: Column) -> Column:
    if column.problem:
        raise Unclear(column.problem)
    return column
