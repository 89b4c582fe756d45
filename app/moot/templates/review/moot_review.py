"""Runs the linters, and merges the reviewers' findings."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from moot import AgentError, Job

# Add your own. Each gets the changed files with those endings, and exits with 0 or 1.
LINTERS = {
    "ruff check --no-fix --no-fix-only --no-cache --force-exclude --quiet --output-format concise": (".py", ".pyi"),
    "shellcheck --format gcc": (".sh", ".bash"),
}
NEAR = 3  # Findings that are at most this many lines apart count as one.
FINDING = re.compile(r"(?:[-*] +|\d+\. +)?[`*]*([^:`*]+):((\d{1,9})(?:[-–:]\d+)?)[`*]*(?::| [-–—])[`*]* +(.+)")


@dataclass
class Finding:
    path: str
    line: int
    reviewer: str
    comment: str


def lint(job: Job) -> str:
    """Runs the linters that are installed on the files that changed."""
    skipped = [name for name in job.data["files"] if name in job.data["differ_on_disk"]]
    present = [name for name in job.data["files"] if name not in skipped and (job.workspace / name).is_file()]
    reports = [f"Not linted, since another version is checked out: {', '.join(skipped)}."] if skipped else []
    for command, endings in LINTERS.items():
        name, *options = command.split()
        program = shutil.which(name) or shutil.which(name, path=Path(sys.executable).parent)  # Moot brings ruff.
        files = [f"./{file}" for file in present if file.endswith(endings)]
        if program and files:
            argv = [program, *options, *files]
            done = subprocess.run(argv, cwd=job.workspace, capture_output=True, encoding="utf-8", errors="replace")
            if done.returncode not in (0, 1):
                raise AgentError(f"{name} exited with code {done.returncode}: {done.stderr.strip()}")
            reports.append(done.stdout.strip() or f"{name} found nothing.")
    return "\n".join(reports) or "No linter is installed for these files."


def merge(job: Job) -> str:
    """Lists the findings by place, those that most reviewers named first. Whatever else they said is kept below."""
    changed = re.findall(r"(?m)^\+\+\+ b/(.*?)\t?$", job.data["request"])
    findings, remarks = [], []
    for each in job.data["replies"]:
        reviewer, reply = each["label"], each["reply"]
        if isinstance(reply, dict) and "error" in reply:
            found, rest = list[Finding](), f"Failed: {reply['error']['message']}"
        else:
            found, rest = parse(reviewer, str(reply))
        findings += found
        if rest or not found:
            remarks.append(f"## {reviewer}\n\n{rest or 'It gave no reply.'}")
    for finding in findings:
        finding.path = full_path(finding.path, changed, job.workspace)
    places = sorted(group(findings), key=lambda place: -len({finding.reviewer for finding in place}))
    asked = ", ".join(each["label"] for each in job.data["replies"])
    return "\n\n".join([f"Asked: {asked}.", *map(section, places), *remarks])


def parse(reviewer: str, reply: str) -> tuple[list[Finding], str]:
    """The findings, each with the indented lines below it, and the rest of the reply."""
    findings, rest = [], []
    for block in re.split(r"\n(?![ \t]+\S)", reply):
        first, newline, below = block.partition("\n")
        match = FINDING.fullmatch(first.strip())
        if not match:
            rest.append(block)
            continue
        path, lines, line, comment = match.groups()
        if comment.count("`") % 2:  # The whole line was in backticks.
            comment = comment.removesuffix("`")
        findings.append(Finding(path.strip(), int(line), reviewer, f"line {lines}: {comment}{newline}{below}"))
    return findings, "\n".join(rest).strip()


def full_path(path: str, changed: list[str], workspace: Path) -> str:
    """Reviewers write `./src/a.py`, `b/src/a.py`, `/home/me/src/a.py` or `a.py` for the same file."""
    path = path.removeprefix("./").removeprefix(f"{workspace}/")
    matches = [name for name in changed if re.fullmatch(rf"([ab]|/\S*)/{re.escape(name)}", path)]
    matches += [name for name in changed if name.endswith(f"/{path}")]
    if len(matches) != 1 or path in changed or os.path.lexists(workspace / path):
        return path
    return matches[0]


def group(findings: list[Finding]) -> list[list[Finding]]:
    places: list[list[Finding]] = []
    for finding in sorted(findings, key=lambda finding: (finding.path, finding.line)):
        last = places[-1][-1] if places else None
        if last and last.path == finding.path and finding.line - last.line <= NEAR:
            places[-1].append(finding)
        else:
            places.append([finding])
    return places


def section(place: list[Finding]) -> str:
    first, last = place[0], place[-1]
    lines = first.line if first.line == last.line else f"{first.line}-{last.line}"
    return f"## {first.path}:{lines}\n\n" + "\n".join(f"- {each.reviewer}, {each.comment}" for each in place)
