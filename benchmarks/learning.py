"""Measures how routing learns from lessons.

    python -m benchmarks.learning FOLDER

FOLDER is as for `benchmarks.routing`, and a set may also have `taught.jsonl`. A set without one borrows the lessons of
a set that has the same queries. The constants were chosen on the even lines of `queries.jsonl`, counting from 0, and
all figures but "all lines" are from the odd ones. The paraphrases are model-written, and were seen in choosing.
"""

import argparse
import json
import random
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import cycle, islice
from pathlib import Path
from unittest.mock import patch

from benchmarks.routing import load, percent, table
from moot_coordinator.routing.lesson import Lesson
from moot_coordinator.routing.skills import Choice, SkillRouter
from moot_core.card import Card
from moot_core.embedding.encoder import Encoder

Query = tuple[str, set[str]]
PARAPHRASES: list[list[str]] = json.loads(Path(__file__).with_name("paraphrases.json").read_bytes())


@dataclass(frozen=True)
class Course:
    name: str
    cards: dict[str, Card]
    queries: list[Query]
    lessons: tuple[Lesson, ...]
    router: SkillRouter

    def ask(self, queries: Sequence[Query], lessons: Sequence[Lesson] = ()) -> list[tuple[Choice, set[str]]]:
        taught = tuple(lessons)
        self.router.learn(taught)
        return [(self.router.choose(text, self.cards, lessons=taught), agents) for text, agents in queries]


def courses(folder: Path, router: SkillRouter) -> Iterator[Course]:
    sets = [load(path.parent) for path in sorted(folder.glob("*/cards.json"))]
    for data in sets:
        files = [folder / other.name / "taught.jsonl" for other in sets if other.queries == data.queries]
        lines = [json.loads(line) for file in files if file.exists() for line in file.read_bytes().splitlines()]
        lessons = tuple(Lesson(line["text"], tuple(line["agents"])) for line in lines)
        if lessons:
            yield Course(data.name, data.cards, data.queries, lessons, router)


def first(answers: Sequence[tuple[Choice, set[str]]]) -> str:
    return percent(choice.ranking[0].agent in agents for choice, agents in answers if agents)


def kept(answers: Sequence[tuple[Choice, set[str]]]) -> str:
    return percent(bool(choice.agents) for choice, agents in answers if agents)


def refused(answers: Sequence[tuple[Choice, set[str]]]) -> str:
    return percent(not choice.agents for choice, agents in answers if not agents)


def right_when_sure(answers: Sequence[tuple[Choice, set[str]]]) -> str:
    return percent(set(choice.agents) == agents for choice, agents in answers if choice.sure)


def sure(answers: Sequence[tuple[Choice, set[str]]]) -> str:
    return percent(choice.sure for choice, _ in answers)


def full_row(course: Course) -> list[str]:
    before, after = course.ask(course.queries), course.ask(course.queries, course.lessons)
    measures = (first, kept, refused, sure, right_when_sure)
    odd = [f"{measure(before[1::2])} → {measure(after[1::2])}" for measure in measures]
    return [course.name, f"{first(before)} → {first(after)}", *odd]


def uneven_rows(course: Course) -> Iterator[list[str]]:
    """Each agent's requests are counted as right when it is the one chosen."""
    queries = course.queries[1::2]
    before = course.ask(queries)
    draw = random.Random(0)
    names, many = list(course.cards), len(course.lessons)
    few = max(3, len(names) // 10)
    for agents, each in ((1, 1), (1, 3), (1, 20), (1, many), (few, 1), (few, 3), (few, 20), (len(names), 3)):
        taught = set(draw.sample(names, agents))
        pool = draw.sample(course.lessons, many)
        lessons = [lesson for name in sorted(taught) for lesson in [one for one in pool if name in one.agents][:each]]
        after = course.ask(queries, lessons)
        own = [
            percent(set(choice.agents) == wanted for choice, wanted in answers if wanted & taught)
            for answers in (before, after)
        ]
        drawn = [
            bool(taught & set(new.agents))
            for (old, wanted), (new, _) in zip(before, after, strict=True)
            if set(old.agents) == wanted and wanted and not wanted & taught
        ]
        yield [course.name, str(agents), str(len(lessons)), " → ".join(own), f"{sum(drawn)} of {len(drawn)}"]


def paraphrase_row(course: Course) -> list[str]:
    """Each lesson names a random agent, so its cards are of no help. Then the same lessons name nobody."""
    draw = random.Random(0)
    queries = course.queries[1::2]
    before = course.ask(queries)
    row = [course.name]
    for count in (1, 0):
        lessons = [Lesson(text, tuple(draw.sample(list(course.cards), count))) for text, *_ in PARAPHRASES]
        pairs = zip(lessons, PARAPHRASES, strict=True)
        alike = [(text, set(lesson.agents)) for lesson, texts in pairs for text in texts[1:]]
        followed = [
            percent(set(choice.agents) == wanted for choice, wanted in course.ask(alike, taught))
            for taught in ((), lessons)
        ]
        lost = [
            set(new.agents) != wanted
            for (old, wanted), (new, _) in zip(before, course.ask(queries, lessons), strict=True)
            if set(old.agents) == wanted
        ]
        row += [" → ".join(followed), f"{sum(lost)} of {len(lost)}"]
    return row


def nobody_row(course: Course) -> list[str]:
    """The even lines that fit nobody are the lessons."""
    lessons = [Lesson(text, ()) for text, agents in course.queries[::2] if not agents]
    before, after = course.ask(course.queries[1::2]), course.ask(course.queries[1::2], lessons)
    return [course.name, str(len(lessons)), *(f"{measure(before)} → {measure(after)}" for measure in (refused, kept))]


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)


def speed_row(course: Course, count: int) -> list[str]:
    """Numbered copies of the set's lessons make up the count."""
    copies = enumerate(islice(cycle(course.lessons), count))
    lessons = tuple(Lesson(f"{lesson.text} {number}", lesson.agents) for number, lesson in copies)
    texts = [text for text, _ in course.queries[:300]]
    with tempfile.TemporaryDirectory() as folder:
        router, restarted = SkillRouter(Path(folder), serving=True), SkillRouter(Path(folder))

        def decision(text: str, taught: tuple[Lesson, ...]) -> float:
            return milliseconds(partial(router.choose, text, course.cards, lessons=taught))

        decision("warm up", ())
        start = time.perf_counter()
        meanwhile = [decision(text, lessons) for text in texts[:100]]
        router.learn(lessons)
        embedding = time.perf_counter() - start
        turns = [(decision(text, ()), decision(text, lessons)) for text in texts]
        one_more = decision(texts[0], (*lessons, Lesson("One more lesson", ())))
        one_fewer = decision(texts[0], lessons)
        restarted.choose("warm up", course.cards)
        restart = milliseconds(partial(restarted.learn, lessons))
    medians = map(statistics.median, (*zip(*turns, strict=True), meanwhile))
    figures = (*medians, one_more, one_fewer, restart, embedding)
    return [f"{len(course.cards)} / {count:,}", *(f"{figure:.1f}" for figure in figures)]


def accuracy_tables(chosen: Sequence[Course]) -> None:
    table(["Set", "Top-1, all lines", "Top-1", "Kept", "Refused", "Sure", "Right when sure"], map(full_row, chosen))
    table(
        ["Set", "Paraphrases that follow", "Other requests lost", "Refused, if taught nobody", "Other requests lost"],
        map(paraphrase_row, chosen),
    )
    table(
        ["Set", "Lessons for nobody", "Refused", "Kept"],
        (nobody_row(course) for course in chosen if not all(agents for _, agents in course.queries)),
    )
    table(
        ["Set", "Agents taught", "Lessons", "Their requests right", "Others' requests drawn in"],
        (row for course in chosen for row in uneven_rows(course)),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=["accuracy", "speed"])
    parser.add_argument("--lessons", type=int, default=10_000, help="how many to time")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        chosen = list(courses(arguments.folder, SkillRouter(Path(folder))))
        if not chosen:
            parser.error(f"{arguments.folder} holds no set with a taught.jsonl: see --help for the layout")
        if arguments.only != "speed":
            encode = cache(Encoder.encode_with_parts)  # Each text is asked many times.
            with patch.object(Encoder, "encode_with_parts", lambda self, text, parts: encode(self, text, tuple(parts))):
                accuracy_tables(chosen)
        if arguments.only != "accuracy":
            heads = ["Untaught, ms", "Taught", "While embedding", "One more", "One fewer", "Restart", "Embedding, s"]
            table(["Agents / lessons", *heads], [speed_row(chosen[-1], arguments.lessons)])


if __name__ == "__main__":
    main()
