"""How often search finds the right file, beside BM25, and how long a first answer takes.

    python -m benchmarks.search QUESTIONS CHECKOUTS [--only scores|time] [--before MOOT]

QUESTIONS has a line {"repo", "kind", "question", "gold"} for each question, and CHECKOUTS a folder named after each
repository. A question counts if a gold file is among the first three different files that the answer cites.
"""

import argparse
import asyncio
import json
import math
import os
import re
import resource
import shutil
import time
from collections import Counter, defaultdict
from itertools import islice
from pathlib import Path
from statistics import median

from Stemmer import Stemmer

from benchmarks.support import MOOT, output, scratch, table
from moot import Team
from moot_agents.builtin.code.sources import is_source
from moot_agents.builtin.docs.pages import is_page
from moot_agents.builtin.roles import role_of
from moot_agents.workspace.files import Workspace
from moot_core.embedding.words import FUNCTION_WORDS

KINDS = ("behaviour", "symbol", "docs")
CITATION = re.compile(r"`([^`\n]+):\d+`")
WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
STEMMER = Stemmer("english")


def stems(text: str) -> list[str]:
    return STEMMER.stemWords([word for word in map(str.lower, WORD.findall(text)) if word not in FUNCTION_WORDS])


class Bm25:
    """Over whole files and their paths, with tests left out."""

    def __init__(self, root: Path, wanted) -> None:
        workspace = Workspace(root)
        entries = [entry for entry in workspace.scan().files if wanted(entry.path) and role_of(entry.path) != "test"]
        self.files = {each.path: Counter(stems(f"{each.path} {workspace.read_text(each) or ''}")) for each in entries}

    def rank(self, question: str) -> list[str]:
        usual = sum(counts.total() for counts in self.files.values()) / len(self.files)
        scores = Counter()
        for stem in set(stems(question)):
            having = {path: counts for path, counts in self.files.items() if stem in counts}
            rarity = math.log(1 + (len(self.files) - len(having) + 0.5) / (len(having) + 0.5))
            for path, counts in having.items():
                scores[path] += rarity * counts[stem] / (counts[stem] + 1.2 * (0.25 + 0.75 * counts.total() / usual))
        return [path for path, _ in scores.most_common()]


async def score(by_checkout: dict[Path, list[dict]]) -> None:
    right = defaultdict(Counter)
    for root, questions in by_checkout.items():
        baselines = {"code": Bm25(root, is_source), "docs": Bm25(root, is_page)}
        async with Team(workspace=root) as team:
            for each in questions:
                question = each["question"]
                agent = "docs" if each["kind"] == "docs" else "code"
                cited = {
                    "Moot, routed": CITATION.findall((await team.ask(question)).answer or ""),
                    "Moot, with `--to`": CITATION.findall((await team.ask(question, to=agent)).answer or ""),
                    "BM25, told code or docs": baselines[agent].rank(question),
                }
                for method, files in cited.items():
                    found = not set(each["gold"]).isdisjoint(list(dict.fromkeys(files))[:3])
                    right[method].update(dict.fromkeys(["All", each["kind"], root.name], int(found)))
    columns = ["All", *KINDS, *(root.name for root in by_checkout)]
    right["Questions"] = Counter(
        column for root, asked in by_checkout.items() for each in asked for column in ("All", each["kind"], root.name)
    )
    table(["Method", *columns], ([method, *(str(row[each]) for each in columns)] for method, row in right.items()))


def gather_files(checkouts: list[Path], folder: Path, count: int) -> Path:
    files = ((root, entry.path) for root in checkouts for entry in Workspace(root).scan().files)
    chosen = list(islice(files, count))
    for root, path in chosen:
        copy = folder / root.name / path
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(root / path, copy)
    print(f"A first answer on {len(chosen):,} files:\n")
    return folder


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


async def time_first_answers(workspace: Path, questions: list[str], commands: dict[str, Path]) -> None:
    """Each is a whole `moot ask`, routed. The model and the cards' vectors are cached, and the files' are not."""
    home = Path(os.environ["MOOT_HOME"])
    taken = defaultdict(list)

    async def ask(label: str, command: Path, question: str) -> None:
        started, cpu = time.perf_counter(), children_cpu()
        await output(command, "ask", question, cwd=workspace)
        taken[label].append((time.perf_counter() - started, children_cpu() - cpu))

    for command in commands.values():
        await output(command, "route", questions[0], cwd=workspace)
    for question in questions:
        shutil.rmtree(home / "cache" / "search", ignore_errors=True)
        for label, command in commands.items():
            await ask(label, command, question)
        await ask("Asked again, with vectors kept", MOOT, question)
    medians = {label: [median(each) for each in zip(*times, strict=True)] for label, times in taken.items()}
    base_wall, base_cpu = next(iter(medians.values()))
    rows = [
        [label, f"{wall:.2f}", f"{wall / base_wall:.2f}", f"{cpu:.2f}", f"{cpu / base_cpu:.2f}"]
        for label, (wall, cpu) in medians.items()
    ]
    table(["Moot", "Median, s", "Ratio", "CPU, s", "Ratio"], rows)


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("questions", type=Path)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("--only", choices=["scores", "time"])
    parser.add_argument("--before", type=Path, help="another version's `moot` command, to time beside this one")
    parser.add_argument("--files", type=int, default=5000)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    questions = [json.loads(line) for line in options.questions.read_text().splitlines() if line.strip()]
    by_checkout = defaultdict(list)
    for each in questions:
        by_checkout[options.checkouts.resolve() / each["repo"].rpartition("/")[2]].append(each)
    for root in by_checkout:
        if not root.is_dir():
            parser.error(f"{root} is missing. Check the repository out there, at the commit that its questions name.")
    with scratch() as folder:
        if options.only != "time":
            await score(by_checkout)
        if options.only != "scores":
            workspace = gather_files(list(by_checkout), folder / "files", options.files)
            slowest_kind = [each["question"] for each in questions if each["kind"] == "behaviour"]
            commands = {"Before": options.before.resolve()} if options.before else {}
            await time_first_answers(workspace, slowest_kind[: options.rounds], commands | {"First answer": MOOT})


if __name__ == "__main__":
    asyncio.run(main())
