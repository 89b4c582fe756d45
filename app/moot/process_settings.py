"""Settings for the processes that are Moot's own. A program that imports Moot keeps its own."""

import gc
import resource
import sys

# macOS may refuse a higher soft limit, even where the hard one is infinite. See its setrlimit(2).
_MACOS_OPEN_MAX = 10_240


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
