"""The parts of the review team that need no model."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from moot import AgentError, Job, Reply, mask_secrets

ASSISTANTS = ["claude", "codex", "gemini"]
# Add your own. Each gets the changed files with those endings, and exits with 0 or 1.
LINTERS = {
    "ruff check --no-fix --no-fix-only --no-cache --force-exclude --quiet --output-format concise": (".py", ".pyi"),
    "shellcheck --format gcc": (".sh", ".bash"),
}
LONGEST_DIFF = 300_000
FINDING = re.compile(r"(?:[-*] +|\d+\. +)?[`*]*(?:\./)?([^:`*]+):(\d+)(?:[-:]\d+)?[`*]*:[`*]* +(.+)")


def run(job: Job, *command: str) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(command, cwd=job.workspace, capture_output=True, encoding="utf-8", errors="replace")
    except OSError as error:
        raise AgentError(f"Cannot run {command[0]}: {error.strerror}. Install it.") from error


def diff(job: Job, *options: str) -> str:
    """From the last commit to the files as they are, so both staged and unstaged changes."""
    head = run(job, "git", "rev-parse", "--verify", "--quiet", "HEAD")
    if head.returncode > 1:
        raise AgentError(f"Git cannot read {job.workspace}. Ask in a repository. It said: {head.stderr.strip()}")
    base = head.stdout or run(job, "git", "hash-object", "-t", "tree", "/dev/null").stdout  # No commit yet.
    plain = ["--relative", "--no-color", "--no-ext-diff", "--no-textconv"]
    done = run(job, "git", "-c", "diff.autoRefreshIndex=false", "diff", *plain, *options, base.strip(), "--")
    if done.returncode:
        raise AgentError(f"git diff failed: {done.stderr.strip()}")
    return done.stdout


def changed_files(job: Job) -> list[str]:
    return [row.split("\t", 2)[2] for row in diff(job, "--numstat", "--no-renames", "-z").split("\0") if row]


def changes(job: Job) -> Reply:
    """Finds what has changed, and who is installed to review it."""
    # Moot stops a circle at 8 hops, but by then three assistants that each call back have made thousands of calls.
    if os.environ.get("MOOT_HOPS"):
        raise AgentError("An agent's program may not start a review. If you are a reviewer, review the diff yourself.")
    files, text = changed_files(job), diff(job)
    if len(text) > LONGEST_DIFF:
        raise AgentError(
            f"The diff has {len(text):,} characters. Review less, or raise LONGEST_DIFF in moot_review.py."
        )
    text = mask_secrets(text, job.workspace)
    nothing = "There are no staged or unstaged changes to review. A new file counts after `git add`."
    assistants = [name for name in ASSISTANTS if shutil.which(name)]
    return Reply("\n".join(files) or nothing, data={"files": files, "diff": text, "assistants": assistants})


def lint(job: Job) -> str:
    """Runs the linters that are installed on the files that changed."""
    present = [name for name in changed_files(job) if (job.workspace / name).is_file()]
    reports = []
    for command, endings in LINTERS.items():
        name, *options = command.split()
        program = shutil.which(name) or shutil.which(name, path=Path(sys.executable).parent)  # Moot brings ruff.
        files = [f"./{file}" for file in present if file.endswith(endings)]
        if program and files:
            done = run(job, program, *options, *files)
            if done.returncode not in (0, 1):
                raise AgentError(f"{name} exited with code {done.returncode}: {done.stderr.strip()}")
            reports.append(done.stdout.strip() or f"{name} found nothing.")
    return "\n".join(reports) or "No linter is installed for these files."


def merge(job: Job) -> str:
    """Lists the findings by place, with the places that most reviewers named first. The rest is kept below."""
    places: dict[tuple[str, int], list[tuple[str, str]]] = {}
    remarks = []
    for each in job.data["replies"]:
        who, reply, rest = each["label"], each["reply"], []
        if isinstance(reply, dict):
            remarks.append(f"## {who}\n\nFailed: {reply['error']['message']}")
            continue
        for line in reply.splitlines():
            finding = FINDING.fullmatch(line.rstrip())
            if not finding:
                rest.append(line)
                continue
            path, number, comment = finding.groups()
            if comment.count("`") % 2:
                comment = comment.removesuffix("`")
            places.setdefault((path.strip(), int(number)), []).append((who, comment))
        remark = "\n".join(rest).strip()
        if remark:
            remarks.append(f"## {who}\n\n{remark}")
    asked = [each["label"] for each in job.data["replies"]]
    summary = f"Asked: {', '.join(asked)}."
    missing = [name for name in ASSISTANTS if name not in asked]
    if missing:
        summary += f" Not installed, or switched off: {', '.join(missing)}."
    findings = [
        f"## {path}:{line}\n\n" + "\n".join(f"- {who}: {comment}" for who, comment in places[path, line])
        for path, line in sorted(places, key=lambda place: (-len(dict(places[place])), place))
    ]
    return "\n\n".join([summary, *findings, *remarks])
