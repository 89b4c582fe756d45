"""The skill router, kept off the event loop and loaded only when a request first needs it."""

import asyncio
import importlib
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from moot_coordinator.routing.lesson import Lesson
from moot_core import Card

if TYPE_CHECKING:
    from moot_coordinator.routing.skills import Choice, SkillRouter


class SkillMatcher:
    """`in_workspace` says whether the team's workspace speaks of a text's subject, or `wholly` of it."""

    def __init__(self, cache: Path, model: str | None, *, serving: bool = False) -> None:
        self.in_workspace: Callable[[str, bool], bool] = lambda text, wholly: False
        self._cache = cache
        self._model = model
        self._serving = serving
        self._router: SkillRouter | None = None
        self._loading = threading.Lock()
        # Threads of its own, so that a queue of decisions never holds up name look-ups in the default pool.
        self._threads = ThreadPoolExecutor(2, "moot-routing")

    async def choose(
        self,
        text: str,
        cards: Mapping[str, Card],
        top: int,
        last: str | None = None,
        attached: Sequence[str] = (),
        earlier: Sequence[str] = (),
        lessons: tuple[Lesson, ...] = (),
    ) -> "Choice":
        """`attached` are the media types of the request's files, and `earlier` those of the thread's last ones.

        Pass the same `lessons` object for as long as they do not change. Of two for one text, the later counts.
        """

        def choose() -> "Choice":
            router = self._load()
            from moot_coordinator.routing.evidence import Evidence  # It imports the router.

            return Evidence(router, self.in_workspace, text, cards, top, lessons).choose(last, attached, earlier)

        return await asyncio.get_running_loop().run_in_executor(self._threads, choose)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        if self._router:
            self._router.close()

    def _load(self) -> "SkillRouter":
        with self._loading:
            if self._router is None:  # It brings numpy and ONNX, which a team that never routes should not pay for.
                skills = importlib.import_module("moot_coordinator.routing.skills")
                self._router = skills.SkillRouter(self._cache, self._model, serving=self._serving)
            return self._router
