"""Which tests run: `--slow` adds the slow ones, `--every-case` what they only sample, and `--no-skips` fails a skip."""

import re
from collections import Counter
from fnmatch import fnmatchcase

import pytest

# The data in ../shared is no part of the repository, so nothing can install it.
EXCUSED = re.compile(r"(?<![\w-])\.\./shared\b")


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")
    parser.addoption("--every-case", action="store_true", help="also run the slow cases that a sample leaves out")
    parser.addoption("--no-skips", action="store_true", help="fail a test that skips, unless it only lacks ../shared")


def pytest_configure(config):
    config.addinivalue_line("markers", "quick_cases(count): the cases after the first `count` are slow")
    config.addinivalue_line("markers", "sample(*ids): slow cases that match none of these need --every-case")


@pytest.hookimpl(tryfirst=True)  # Before `-m` reads the marks.
def pytest_collection_modifyitems(config, items):
    mark_later_cases_slow(items)
    if config.getoption("--every-case"):
        return
    left_out = {item for item in items if is_slow(item)}
    if config.getoption("--slow"):
        left_out &= outside_samples(items)
    config.hook.pytest_deselected(items=list(left_out))
    items[:] = [item for item in items if item not in left_out]


def outside_samples(items):
    """A test of which no case is in its sample, as after a renaming, runs whole."""
    marked = [item for item in items if item.get_closest_marker("sample")]
    sampled = {item.function for item in marked if is_in_sample(item)}
    return {item for item in marked if item.function in sampled and not is_in_sample(item)}


def is_in_sample(item):
    return any(fnmatchcase(item.callspec.id, pattern) for pattern in item.get_closest_marker("sample").args)


def is_slow(item):
    return item.get_closest_marker("slow") is not None


def mark_later_cases_slow(items):
    cases = Counter()
    for item in items:
        limit = item.get_closest_marker("quick_cases")
        if limit is None or is_slow(item):
            continue
        cases[item.function] += 1
        if cases[item.function] > limit.args[0]:
            item.add_marker(pytest.mark.slow)


def pytest_terminal_summary(terminalreporter, config):
    if not (config.getoption("--slow") or config.getoption("--every-case")):
        terminalreporter.write_line("Slow tests are left out. `scripts/test --slow` runs them too, as .ci/run does.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return refuse_skip((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return refuse_skip((yield), collector.config)


def refuse_skip(report, config):
    if config.getoption("--no-skips") and report.skipped and not hasattr(report, "wasxfail"):
        _, _, reason = report.longrepr
        if not EXCUSED.search(reason):
            report.outcome = "failed"
            report.longrepr = f"{reason}\nNo test may skip here. Install what it needs with a script in .ci/install.d/."
    return report
