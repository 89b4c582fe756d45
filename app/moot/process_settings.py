"""Settings for the processes that are Moot's own. A program that imports Moot keeps its own."""

import gc
import resource
import sys
from collections.abc import Callable

# macOS may refuse a higher soft limit, even where the hard one is infinite. See its setrlimit(2).
_MACOS_OPEN_MAX = 10_240
# Just over half a megabyte, so the block that holds the frame is a whole one.
_FRAME_SLOTS = 2**16


def tune_process() -> None:
    # The default collects every 700 allocations, which costs a tenth of start-up and more with many runs in flight.
    gc.set_threshold(50_000, 10, 10)
    # Every call under way holds a connection, and the usual soft limit is a few hundred.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _MACOS_OPEN_MAX if sys.platform == "darwin" else 65_536
    if hard != resource.RLIM_INFINITY:
        wanted = min(wanted, hard)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def with_room_for_frames(work: Callable[[], None]) -> None:
    """Calls it from a frame so large that CPython takes a block of memory with room for all the frames above it.

    The usual blocks are 16 kB, and each call across the end of one maps and unmaps the next: thousands of times
    during imports. Pages that no frame reaches are never touched.
    """

    def call() -> None:
        work()

    call.__code__ = call.__code__.replace(co_stacksize=_FRAME_SLOTS)
    call()
