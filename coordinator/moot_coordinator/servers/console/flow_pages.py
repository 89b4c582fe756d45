"""Which of a run's rows are on which page. A row is a path at which something happened."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from moot_coordinator.journal.decisions import STATE_ENTERED
from moot_coordinator.journal.paths import is_under
from moot_coordinator.journal.state import RunState

Tree = dict[str, "Tree"]

ROWS_A_PAGE = 100
# A step with more children than this is a list to page through.
_FEW_CHILDREN = 20


class FlowPages:
    """Only long lists are divided. The rows around them, such as an approval before a `map`, are on every page.

    `tree` has every path in the order shown. With `only_failed`, the pages hold just the rows that `failed`.
    """

    def __init__(self, run: RunState, failed: Collection[str], *, only_failed: bool) -> None:
        happened = dict.fromkeys([*_in_order_of_time(run), *run.all_decided(STATE_ENTERED), *failed])
        self.tree = _grown(happened)
        self.only_failed = only_failed
        wanted = failed if only_failed else happened
        rows = {path: is_in_list for path, is_in_list in _walk(self.tree) if path in wanted}
        if Counter(rows.values())[False] > ROWS_A_PAGE:
            rows = dict.fromkeys(rows, True)
        self._on_every_page = [path for path, is_in_list in rows.items() if not is_in_list]
        self._paged = [path for path, is_in_list in rows.items() if is_in_list]
        self.last = max(0, len(self._paged) - 1) // ROWS_A_PAGE + 1

    def number_of(self, path: str) -> int:
        """The first page that has the path, or a row below it."""
        if path in self._on_every_page:
            return 1
        positions = (position for position, row in enumerate(self._paged) if is_under(row, path))
        return next(positions, 0) // ROWS_A_PAGE + 1

    def shown(self, number: int) -> set[str]:
        """The page's rows, and all that they lie in."""
        paths: set[str] = set()
        for row in (*self._on_every_page, *self._paged[(number - 1) * ROWS_A_PAGE : number * ROWS_A_PAGE]):
            path = row
            while path and path not in paths:
                paths.add(path)
                path = path.rpartition("/")[0]
        return paths


def _in_order_of_time(run: RunState) -> list[str]:
    moments = [(call.began, call.path) for call in run.calls.values()]
    moments += [(routed.at, routed.path) for routed in run.routes.values()]
    moments += [(asked.at, asked.path) for asked in run.asked.values()]
    return [path for _, path in sorted(moments, key=lambda moment: moment[0])]


def _grown(paths: Iterable[str]) -> Tree:
    tree: Tree = {}
    for path in paths:
        branch = tree
        for name in path.split("/"):
            branch = branch.setdefault(name, {})
    return _ordered(tree)


def _ordered(tree: Tree) -> Tree:
    """Whoever decides comes first, then numbered children by number, then the rest as they began."""
    names = list(tree)
    if len(names) > 1:
        names.sort(key=lambda name: (name != "@by", not name.isdigit(), int(name) if name.isdigit() else 0))
    return {name: _ordered(tree[name]) for name in names}


def _walk(tree: Tree, above: str = "", is_in_list: bool = False) -> Iterator[tuple[str, bool]]:
    is_list = len(tree) > _FEW_CHILDREN
    for name, branch in tree.items():
        is_listed = is_in_list or (is_list and name not in ("@by", "@merge", "@fallback"))
        yield above + name, is_listed
        yield from _walk(branch, f"{above}{name}/", is_listed)
