"""Scans files, and remembers each result until its file changes."""

import re
import threading
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from moot_agents.builtin.roles import role_of
from moot_agents.builtin.security import structural
from moot_agents.builtin.security.credentials import RULE, find_credentials, find_secrets, is_env_file
from moot_agents.builtin.security.findings import SEVERITIES, Finding, Scanned, Severity
from moot_agents.builtin.security.languages import language_name
from moot_agents.builtin.security.lint import beyond_ruff, lint
from moot_agents.workspace.attached import is_attachments
from moot_agents.workspace.credential_files import holds_credentials
from moot_agents.workspace.files import MAX_TEXT_BYTES, Entry, Workspace

# Bounds both ruff's command line and the text held in memory.
_BATCH = 500
_TRIPLE_QUOTED = re.compile(r'""".*?"""', re.DOTALL)
_RUST_TESTS = re.compile(r"(?m)^#\[cfg\(test\)\]\s+(?:pub\S* )?mod \w+ \{\r?\n(?:(?!\}).*\n)*+")
_ASIDE = {"test": "a test", "vendored": "vendored code", "generated": "generated code"}


class Scanner:
    """The results for one workspace. Threads take turns, so two requests never do the same work."""

    def __init__(self, root: Path) -> None:
        self._workspace = Workspace(root)
        self._known: dict[str, tuple[Entry, Scanned]] = {}
        self._lock = threading.Lock()

    def scan(self, paths: list[str], entries: dict[str, Entry]) -> dict[str, Scanned]:
        """The results for `paths`. `entries` is the whole workspace as it is now."""
        with self._lock:
            self._known = {path: known for path, known in self._known.items() if known[0] == entries.get(path)}
            stale = [entries[path] for path in paths if path not in self._known]
            for start in range(0, len(stale), _BATCH):
                self._learn(stale[start : start + _BATCH])
            return {path: self._known[path][1] for path in paths}

    def _learn(self, entries: list[Entry]) -> None:
        texts = {entry.path: self._workspace.read_text(entry) for entry in entries}
        python = {path: text for path, text in texts.items() if text is not None and language_name(path) == "Python"}
        linted = lint(python)
        for entry in entries:
            result = _scan_file(entry, texts[entry.path], linted.get(entry.path, Scanned()))
            self._known[entry.path] = (entry, result)


_shared_scanner = lru_cache(maxsize=8)(Scanner)


def scanner_for(root: Path) -> Scanner:
    return Scanner(root) if is_attachments(root) else _shared_scanner(root)


def _scan_file(entry: Entry, text: str | None, linted: Scanned) -> Scanned:
    if text is None:
        return Scanned(gap="huge" if entry.size > MAX_TEXT_BYTES else "binary")
    path = entry.path
    language = language_name(path)
    if language == "Python":
        linted.findings += beyond_ruff(path, text)
    elif language in structural.RULES and role_of(path, text) in ("vendored", "generated"):
        # Following values through a bundle takes minutes, for flaws that are not the project's to fix.
        linted = Scanned(gap="foreign")
    elif language in structural.RULES:
        linted = structural.check(path, text, language)
    find = find_credentials if holds_credentials(path) else find_secrets
    findings = _merge(find(path, text), linted.findings)
    if not findings:
        return Scanned(gap=linted.gap)
    role = role_of(path, text)
    aside = _ASIDE.get(role)
    if aside:
        return Scanned([_set_aside(finding, aside) for finding in findings], linted.gap)
    prose = _prose_lines(text, findings) if language == "Python" else set()
    findings = [_in_context(finding, finding.line in prose) for finding in findings]
    if path.endswith(".rs"):
        tests = _rust_test_lines(text)
        findings = [_set_aside(each, _ASIDE["test"]) if each.line in tests else each for each in findings]
    if role == "example":
        findings = [_set_aside(each, "an example") if _is_doubtful(each) else each for each in findings]
    return Scanned(findings, linted.gap)


def _rust_test_lines(text: str) -> set[int]:
    """Rust keeps its unit tests in the file that they test."""
    lines: set[int] = set()
    for module in _RUST_TESTS.finditer(text):
        first = text.count("\n", 0, module.start()) + 1
        lines.update(range(first, first + module[0].count("\n")))
    return lines


def _is_doubtful(finding: Finding) -> bool:
    return finding.severity == "medium" and finding.rule != RULE


def _merge(secrets: list[Finding], linted: list[Finding]) -> list[Finding]:
    """One finding for each line and problem. A line that holds a secret is never quoted, however well masked."""
    hidden = {finding.line: finding for finding in (*linted, *secrets) if finding.rule == RULE}
    others: dict[tuple[int, str], Finding] = {}
    for finding in linted:
        if finding.rule == RULE:
            continue
        if finding.line in hidden:
            finding = replace(finding, snippet="")
        key = (finding.line, finding.problem)
        others[key] = min(others.get(key, finding), finding, key=lambda each: SEVERITIES.index(each.severity))
    return [*hidden.values(), *others.values()]


def _prose_lines(text: str, findings: list[Finding]) -> set[int]:
    """Docstrings, and the lines whose secret is in code that a message or comment quotes between backticks.

    They are found by their quotes, as parsing a large file would cost more than all the rest of its scan.
    """
    rows = text.split("\n")
    lines = {
        finding.line
        for finding in findings
        if finding.form == "assignment"
        for quoted in re.findall(r"`([^`]+)`", "".join(rows[finding.line - 1 : finding.line]))
        if "=" in quoted and finding.snippet.partition(" ")[0] in quoted
    }
    line, at = 1, 0
    for string in _TRIPLE_QUOTED.finditer(text):
        line, at = line + text.count("\n", at, string.start()), string.start()
        if not at or re.search(r"[^(=,\\\s]\s*\n *r?\Z", text[max(0, at - 80) : at]):
            lines.update(range(line, line + string[0].count("\n") + 1))
    return lines


def _set_aside(finding: Finding, where: str) -> Finding:
    # A provider's token may be live wherever it is; a made-up password or an `eval` harms nobody here.
    severity: Severity = "medium" if finding.form == "token" else "low"
    return replace(finding, severity=severity, problem=f"{finding.problem}, in {where}", aside=True)


def _in_context(finding: Finding, in_prose: bool) -> Finding:
    if is_env_file(finding.path) and not finding.path.endswith((".example", ".sample", ".template", ".dist")):
        advice = "That is its place, but check that git does not track the file; if it ever did, revoke the secret."
        return replace(finding, severity="low", problem="Secret in an environment file", advice=advice)
    # A provider's token is as dangerous in an example as anywhere; a made-up password is not.
    if finding.rule == RULE and finding.form not in ("assignment", "url"):
        return finding
    if finding.rule == RULE and (in_prose or finding.path.endswith((".md", ".rst"))):
        return replace(finding, severity="low", problem="Secret in documentation, probably an example")
    return finding
