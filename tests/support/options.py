"""Which tests may be skipped: `--slow` runs the slow ones, and `--no-skips` makes a skip a failure."""

import re

import pytest

# The data in ../shared is no part of the repository, so nothing can install it.
EXCUSED = re.compile(r"(?<![\w-])\.\./shared\b")


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")
    parser.addoption("--no-skips", action="store_true", help="fail a test that skips, unless it only lacks ../shared")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--slow"):
        return
    for item in items:
        if item.get_closest_marker("slow"):
            item.add_marker(pytest.mark.skip(reason="slow: `scripts/test --slow` runs it, as .ci/run does"))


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
