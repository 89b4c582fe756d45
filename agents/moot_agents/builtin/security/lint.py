"""Runs ruff's security rules on Python files."""

import json
import os
import re
import subprocess
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ruff import find_ruff_bin

from moot_agents.builtin.security.credentials import assigned
from moot_agents.builtin.security.findings import Finding, Scanned, Severity, snippet
from moot_agents.builtin.security.rules import NOISE, PASSWORD_RULES, PATTERNS, RULES
from moot_core import AgentError

_TIMEOUT = 120
_LITERAL = re.compile(r"""(["'])(?!\1)(.+?)\1""")
_SENSITIVE = re.compile(r"(?i)token|secret|passw|otp|salt|session")


def lint(texts: dict[str, str]) -> dict[str, Scanned]:
    """The results for those of the files, given with their text, in which ruff has something to report."""
    if not texts:
        return {}
    reports = defaultdict(list)
    # Ruff reads only UTF-8, so it is given copies.
    copies = {f"m{index}{Path(path).suffix.lower()}": path for index, path in enumerate(texts)}
    with TemporaryDirectory(prefix="moot-scan-") as folder:
        for name, path in copies.items():
            Path(folder, name).write_bytes(texts[path].encode())
        for report in _run(Path(folder), list(copies)):
            reports[copies[Path(report["filename"]).name]].append(report)
    results = {}
    for path in reports:
        if any(not re.fullmatch(r"S\d+", report["code"] or "") for report in reports[path]):
            results[path] = Scanned(gap="syntax")
            continue
        lines = re.split("[\r\n]", texts[path])
        found = (_finding(path, lines, report, texts[path]) for report in reports[path])
        results[path] = Scanned([finding for finding in found if finding])
    return results


def _run(root: Path, paths: list[str]) -> Any:
    # A blanket `noqa` was rarely written with security in mind, so waivers are judged here and not by ruff.
    options = ["--isolated", "--no-cache", "--no-fix", "--ignore-noqa", "--exit-zero", "--output-format=json"]
    rules = ["--select=S", f"--ignore={','.join(NOISE)}", "--target-version=py314"]
    # RUFF_OUTPUT_FILE and its like would configure the run.
    env = {name: value for name, value in os.environ.items() if not name.startswith("RUFF_")}
    command = [find_ruff_bin(), "check", *options, *rules, *paths]
    try:
        done = subprocess.run(
            command, cwd=root, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=_TIMEOUT, check=True
        )
    except subprocess.TimeoutExpired as error:
        raise AgentError(f"ruff took over {_TIMEOUT} s. Name a smaller part of the project.") from error
    except subprocess.CalledProcessError as error:
        raise AgentError(f"ruff stopped with status {error.returncode}. Name another part of the project.") from error
    return json.loads(done.stdout)


def _finding(path: str, lines: list[str], report: dict[str, Any], text: str) -> Finding | None:
    """Ruff's own message is never passed on, as it may quote a secret."""
    code, row = report["code"], report["location"]["row"]
    line = "".join(lines[row - 1 : row])
    waiver_row = report["noqa_row"] or row
    accepted = bool(re.search(rf"#\s*(?:noqa:.*\b{code}\b|nosec\b)", "".join(lines[waiver_row - 1 : waiver_row])))
    if code in PASSWORD_RULES:
        name = _LITERAL.search(report["message"])
        value = _LITERAL.search(line, report["location"]["column"] - 1)
        if not name or not value:
            return None
        return assigned(path, row, name[2], value[2], accepted=accepted)
    if code in ("S610", "S611") and "django" not in text:
        return None  # Ruff takes any method called `extra` for Django's.
    unknown: tuple[Severity, str, str]
    unknown = ("medium", report["name"].replace("-", " ").capitalize(), f"Run `ruff rule {code}` for the remedy.")
    severity, problem, advice = RULES.get(code, unknown)
    if "seems safe" in report["message"]:
        severity, problem = "low", "A fixed command runs through a shell"
    if code in ("S303", "S324", "S311") and _SENSITIVE.search(line):
        severity = "high"
    if code in ("S102", "S307") and re.search(r"""\b(?:eval|exec)\((["'])[^"']*\1\)""", line):
        severity, problem = "low", "Fixed text is run as code"
    return Finding(path, row, severity, code, problem, advice, snippet(line, path), accepted)


def beyond_ruff(path: str, text: str) -> list[Finding]:
    """Flaws that ruff has no rule for."""
    return [
        Finding(path, row, "medium", rule, problem, advice, snippet(line, path), bool(re.search(r"# ?nosec\b", line)))
        for rule, hints, pattern, problem, advice in PATTERNS
        if any(hint in text for hint in hints)
        for row, line in enumerate(text.split("\n"), 1)
        if any(hint in line for hint in hints) and re.match(pattern, line)
    ]
