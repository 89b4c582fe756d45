"""Files of lessons: the team key `examples`, and what `moot teach --file` and `moot route --examples` read."""

import asyncio
import json
import logging
from collections.abc import Callable, Mapping
from io import StringIO
from pathlib import Path

from moot.teamfile.errors import TeamError
from moot.teamfile.paths import TeamPaths
from moot.teamfile.team import TeamSpec
from moot_coordinator.routing.lesson import Lesson
from moot_coordinator.routing.lesson_book import stored_key
from moot_coordinator.routing.teaching import MOST_LESSONS, check_agents, check_text
from moot_core.config import as_list
from moot_core.decoding import NOT_TEXT, decode_text
from moot_core.errors import Refusal
from moot_core.limits import MB

log = logging.getLogger(__name__)

Check = Callable[[Lesson], None]

_MOST_BYTES = 16 * MB
_SHAPE = 'Each line should be like {"text": "I was charged twice", "agents": ["billing"]}, with [] for nobody.'


def read_lessons(path: Path, check: Check = lambda lesson: None) -> dict[int, Lesson]:
    """By line number. `check` raises Refusal for a lesson that the team cannot use."""
    lessons: dict[int, Lesson] = {}
    for number, line in enumerate(StringIO(_read_text(path), newline=None), 1):
        if not line.strip():
            continue
        if len(lessons) == MOST_LESSONS:
            raise TeamError(f"{path} has over {MOST_LESSONS:,} lessons, the most allowed. Keep fewer.")
        try:
            lessons[number] = _parse(line)
            check(lessons[number])
        except Refusal as error:
            raise TeamError(f"{path}:{number}: {error}") from error
    return lessons


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(_MOST_BYTES + 1)
    except OSError as error:
        raise TeamError(f"Cannot read the lessons in {path}: {error.strerror}. Check its path.") from error
    if len(content) > _MOST_BYTES:
        raise TeamError(f"{path} is over {_MOST_BYTES:,} bytes, the most allowed. Keep fewer lessons in it.")
    text = decode_text(content)
    if text is None:
        raise TeamError(f"{path} {NOT_TEXT}. Save it as UTF-8.")
    return text


def _parse(line: str) -> Lesson:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise Refusal(f"This is not JSON. {_SHAPE}") from error
    if not isinstance(fields, dict):
        raise Refusal(f"This is not an object. {_SHAPE}")
    text, agents = fields.get("text"), as_list(fields.get("agents"))
    if not isinstance(text, str):
        raise Refusal(f'This has no "text". {_SHAPE}')
    if not (isinstance(agents, list) and all(isinstance(name, str) for name in agents)):
        raise Refusal(f'This has no list of names as "agents". {_SHAPE}')
    check_text(text)
    return Lesson(text, tuple(agents))


def examples_path(team: TeamSpec, paths: TeamPaths) -> Path | None:
    if team.examples is None:
        return None
    return (paths.folder or paths.workspace) / team.examples.expanduser()


def check_for(team: TeamSpec, paths: TeamPaths) -> Check:
    """An agent that is switched off keeps its lessons, and one that registers itself may have any name."""
    if paths.setting("REGISTER_TOKEN"):
        return lambda lesson: None
    names = {*team.agents, *team.flows}
    return lambda lesson: check_agents(lesson, names)


class ExamplesFile:
    """It must be sound at first. After a bad edit, its last sound lessons go on counting, and `refusal` says why."""

    def __init__(self, path: Path, check: Check) -> None:
        self.path = path
        self.refusal: str | None = None
        self._check = check
        self._reading = asyncio.Lock()
        self._seen = self._version()
        self._lessons, self._lines = self._load()

    def check_with(self, check: Check) -> None:
        """The team has changed, so an edit that was refused may now be sound."""
        self._check = check

    async def read(self) -> Mapping[str, Lesson]:
        async with self._reading:
            version = self._version()
            if version != self._seen:
                await self._reload()
                self._seen = version
        return self._lessons

    async def _reload(self) -> None:
        try:
            self._lessons, self._lines = await asyncio.to_thread(self._load)
        except TeamError as error:
            self.refusal = str(error)
            log.error("%s\nThe lessons are unchanged.", error)
        else:
            self.refusal = None

    def place_of(self, key: str) -> str:
        return f"{self.path}:{self._lines[key]}"

    def _version(self) -> tuple[object, ...]:
        """Of the file, and of the team that it is checked against."""
        try:
            status = self.path.stat()
        except OSError:
            return (self._check,)
        return self._check, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    def _load(self) -> tuple[dict[str, Lesson], dict[str, int]]:
        """The lessons and their line numbers."""
        by_line = read_lessons(self.path, self._check)
        lines = {stored_key(lesson.text): number for number, lesson in by_line.items()}
        return {key: by_line[number] for key, number in lines.items()}, lines
