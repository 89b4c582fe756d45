"""Chooses the file that a question is about, and answers, asks or declines."""

import re
from dataclasses import replace
from pathlib import Path, PurePosixPath

from moot_agents.builtin.analyst.database import Database
from moot_agents.builtin.analyst.questions.memory import Memory
from moot_agents.builtin.analyst.questions.plan import Ambiguous, Choices, Plan, Unclear
from moot_agents.builtin.analyst.questions.reading import UnknownWord, read
from moot_agents.builtin.analyst.questions.report import Report
from moot_agents.builtin.analyst.questions.schema import Schema
from moot_agents.builtin.analyst.questions.words import KEYWORDS, MONEY, key
from moot_agents.builtin.analyst.sources import SUFFIXES, Source, Sources
from moot_agents.builtin.markup import code, some
from moot_core import AgentError, Reply

_LONGEST_QUESTION = 500
_MOST_FILES = 12
_MOST_BYTES = 50_000_000
_WHICH_FILE = "Which file is meant?"
_SUFFIX = rf"(?:{'|'.join(map(re.escape, SUFFIXES))})\b"
_WANTS_PROFILE = re.compile(r"(?i)\b(?:summari[sz]e|describe|profile)\b(?!.*\bby\b)|\bcolumns\b|missing values")
_NEXT_QUESTION = re.compile(r"(?i)(?:,? and|\?|;)\s+(?=(?:what|where|how|which|who|why)\b)")
_NOT_ABOUT_DATA = re.compile(r"(?i)(?:where (?:is|are|do|does)|how (?:do|does|is|are)|what do(?:es)? the)\b")
# Most of these are declined, which says more than a profile would.
_ALSO_FIGURES = set(key("revenue percentage percent share ratio grow growth trend compare difference increase"))

Outcome = Plan | Ambiguous | Unclear


def answer_question(request: str, sources: Sources, scratch: Path, memory: Memory) -> tuple[Reply, Memory] | None:
    """None if the request asks for no figure. The memory's `asked` is set when the reply is a question."""
    request = request.strip()
    if len(request) > _LONGEST_QUESTION:
        if not _wants_figure(request[:_LONGEST_QUESTION]):
            return None
        return _declined(f"A question may have {_LONGEST_QUESTION} characters at most."), Memory()
    continued = memory.settled_by(request) or memory.followed_by(request)
    if not continued and not _wants_figure(request):
        return None
    # With attachments, the user may have moved on to a new one.
    file = memory.file if continued or not sources.attached else None
    memory = continued or memory.restarted_by(request, file)
    parts = _NEXT_QUESTION.split(memory.turns[0])
    others = [part for part in parts if _NOT_ABOUT_DATA.match(part) and len(parts) > 1]
    turns = [" ; ".join(part for part in parts if part not in others), *memory.turns[1:]]
    remarks = [f"Not answered here: {code(part)}" for part in others]
    database = Database(scratch)
    try:
        candidates, turns = _candidates(turns, sources, memory)
        if not candidates:
            return None
        outcomes = _read_all(candidates, turns, database, Choices(memory.choices), remarks)
        schema = _choose(outcomes, turns, memory)
    except Ambiguous as doubt:
        return _asked(doubt, "", memory)
    except Unclear as doubt:
        return _declined(str(doubt)), memory
    outcome = outcomes[schema]
    memory = replace(memory, file=schema.name)
    if isinstance(outcome, Ambiguous):
        return _asked(outcome, f"In {code(schema.name)}: ", memory)
    if isinstance(outcome, Unclear):
        memory = replace(memory, turns=memory.turns[:-1] or memory.turns)  # A follow-up can be put again.
        columns = some([column.name for column in schema.columns], limit=30)
        return _declined(str(outcome), f"{code(schema.name)} has the columns {columns}."), memory
    return Report(outcome, schema).reply(database, sources, remarks), memory


def _wants_figure(request: str) -> bool:
    if _WANTS_PROFILE.search(request):
        return False
    words = key(re.sub(rf"\S*{_SUFFIX}", " ", request.lower()))
    phrases = [words[at : at + length] for at in range(len(words)) for length in (1, 2)]
    kinds = {KEYWORDS[phrase][0] for phrase in phrases if phrase in KEYWORDS}
    return (
        bool(kinds & set("AHNDXTBPc"))
        or bool(MONEY & set(words) and kinds & set("ymd"))
        or bool(_ALSO_FIGURES & set(words))
    )


def _candidates(turns: list[str], sources: Sources, memory: Memory) -> tuple[list[Source], list[str]]:
    """The files that the question may be about, and its turns without the name of a file."""
    naming = [turn for turn in turns if re.search(_SUFFIX, turn.lower())]
    if naming:
        bare = [_without_names(turn, sources.named_in(turn)) if turn in naming else turn for turn in turns]
        named = sources.named_in(naming[-1])
        if len(named) > 1:
            raise Unclear("A question in words is about one file. To combine files, use SQL.")
        return named, bare
    if memory.file and (len(turns) > 1 or memory.choices):
        return [sources.find(memory.file)], turns
    if sources.attached:
        return list(sources.attached.values()), turns
    if _WHICH_FILE in memory.choices:
        return [sources.find(memory.choices[_WHICH_FILE])], turns
    names = list(sources.listed)
    if len(names) > 1 and (len(names) > _MOST_FILES or sum(sources.listed.values()) > _MOST_BYTES):
        mentioned = [name for name in names if _mentions(turns[0], name) or name == memory.file]
        tables = [name for name in names if not name.lower().endswith(".json")]
        is_few = len(tables) <= _MOST_FILES and sum(sources.listed[name] for name in tables) <= _MOST_BYTES
        names = list(dict.fromkeys([*mentioned, *(tables if is_few else [])]))
        if not 0 < len(names) <= _MOST_FILES:
            raise Unclear(f"There are too many files to try. Name one, such as {some(tables or list(sources.listed))}.")
    return list(map(sources.find, names)), turns


def _without_names(turn: str, named: list[Source]) -> str:
    for source in named:
        sheet = f"#{source.sheet}" if source.sheet else ""
        for name in (source.name, PurePosixPath(source.name).name):
            turn = re.sub(rf"(?i)(?:\bfrom\s+)?[^\s,]*{re.escape(name + sheet)}(?:\?{source.view})?,?", " ", turn)
    return turn


def _mentions(question: str, name: str) -> bool:
    return set(key(PurePosixPath(name).stem)) <= set(key(question))


def _read_all(
    candidates: list[Source], turns: list[str], database: Database, choices: Choices, remarks: list[str]
) -> dict[Schema, Outcome]:
    outcomes: dict[Schema, Outcome] = {}
    failures = {}
    for source in candidates:
        try:
            schema = Schema(database, source)
        except AgentError as error:
            failures[source.name] = error
            continue
        try:
            outcomes[schema] = read(turns, schema, choices)
        except (Ambiguous, Unclear) as doubt:
            outcomes[schema] = doubt
    for name, failure in failures.items():
        if not outcomes or _mentions(turns[0], name):
            raise failure
    if failures:
        remarks.append(f"Not considered, as unreadable: {some(list(failures))}.")
    return outcomes


def _choose(outcomes: dict[Schema, Outcome], turns: list[str], memory: Memory) -> Schema:
    if len(outcomes) == 1:
        return next(iter(outcomes))
    fitting = [schema for schema, outcome in outcomes.items() if not isinstance(outcome, Unclear | UnknownWord)]
    mentioned = [schema for schema in outcomes if _mentions(turns[0], schema.name)]
    planned = [schema for schema in fitting if isinstance(outcomes[schema], Plan)]
    # "How many customers" is about customers.csv, but "top customers" may well be about their orders.
    for schema in planned:
        plan = outcomes[schema]
        is_about_it = mentioned == [schema] and isinstance(plan, Plan) and not plan.ranking
        if is_about_it or (schema.name == memory.file and not mentioned):
            return schema
    words = set(key(turns[0]))
    scores = {schema: _columns_named(words, schema) + (schema in mentioned) for schema in fitting or outcomes}
    closest = [schema for schema, score in scores.items() if score == max(scores.values()) > 0]
    if not fitting and closest and all(isinstance(outcomes[schema], Unclear) for schema in closest):
        return closest[0]
    if len(planned) < 2:
        fitting = list(dict.fromkeys([*planned, *closest])) or fitting
    if not fitting:
        raise Unclear(f"Its words do not match the columns of {some([schema.name for schema in outcomes])}.")
    if len(fitting) == 1:
        return fitting[0]
    name = Choices(memory.choices).ask(_WHICH_FILE, [schema.name for schema in fitting])
    return next(schema for schema in fitting if schema.name == name)


def _columns_named(words: set[str], schema: Schema) -> int:
    return len({name for column in schema.columns for name in column.short_names() if set(name) <= words})


def _asked(doubt: Ambiguous, place: str, memory: Memory) -> tuple[Reply, Memory]:
    options = "\n".join(f"{number}. {code(option)}" for number, option in enumerate(doubt.options, 1))
    text = f"{place}{doubt.question}\n\n{options}\n\nAnswer with one of these, or ask in other words."
    file = memory.file if place else None
    return Reply(text, {"options": doubt.options}), replace(
        memory, file=file, asked=doubt.question, options=doubt.options
    )


def _declined(reason: str, columns: str = "") -> Reply:
    advice = 'Ask with the names of columns and values, as in "total amount by region in March 2025", or send SQL.'
    return Reply(f"I cannot answer that. {reason}\n\n{columns} {advice}".replace("\n ", "\n"), {"declined": reason})
