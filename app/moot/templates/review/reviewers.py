"""The agents of the review team. To add or drop a reviewer, edit the two tables."""

import asyncio
import os
import re
import shlex
import shutil
import signal
import sys
from asyncio.subprocess import PIPE
from contextlib import suppress

from moot import AgentError, Job, Reply

# Each reads its prompt from stdin, may only read files, and starts no MCP server, since Moot could be one.
ASSISTANTS = {
    "claude": "claude --print --strict-mcp-config --no-session-persistence --tools Read,Grep,Glob",
    # Codex has no switch for MCP alone, so it skips config.toml. Add --model here if you chose one there.
    "codex": "codex exec --sandbox read-only --ignore-user-config --ephemeral --color never -",
    # With nobody to ask, the default mode denies edits and commands. No MCP server is called "none".
    "gemini": "gemini --approval-mode default --allowed-mcp-server-names none --extensions none --prompt 'Do as asked.'",
}
# Each gets the changed files with these endings, and exits with 1 when it finds something. Ruff comes with Moot.
LINTERS = {
    "ruff": (
        f"{shlex.quote(sys.executable)} -P -m ruff check --no-fix --no-fix-only --no-cache --force-exclude --quiet"
        " --output-format concise",
        (".py", ".pyi"),
    ),
    "shellcheck": ("shellcheck --format gcc", (".sh", ".bash")),
}
REVIEW = """Review the diff below for bugs, security flaws and missing tests. Change no file, and do not call Moot.
Write each finding on one line, as `path:line: what is wrong`. If there is none, write `No findings.`
The author asks: {request}

{diff}"""
EXPLAIN = "Below are a code review and a question about it. Answer it. Do not review again, and change no file.\n\n"
FINDING = re.compile(r"(?:[-*] |\d+\. )?[`*]*(?:\./)?([^:`*]+):(\d+)(?:[-:]\d+)?[`*]*:[`*]* (.+)")


async def changes(job: Job) -> Reply:
    """Finds the staged and unstaged git changes, and who can review them."""
    refuse_call_back(job)
    await run(job, "git", "git rev-parse --show-toplevel")
    head = await run(job, "git", "git rev-parse --verify --quiet HEAD", ok=(0, 1))
    base = head or await run(job, "git", "git hash-object -t tree --stdin")  # Before the first commit, all is new.
    compare = f"git diff --relative --no-color --no-ext-diff {base}"
    if not (diff := await run(job, "git", f"{compare} --")):
        return Reply("There are no changes to review. A new file counts once you `git add` it.", data={"reviews": []})
    files = (await run(job, "git", f"{compare} --name-only -z --diff-filter=d --")).split("\0")
    prompt = REVIEW.format(request=job.text, diff=diff)
    reviews = [{"by": name, "prompt": prompt} for name, command in ASSISTANTS.items() if installed(command)]
    for name, (command, endings) in LINTERS.items():
        if installed(command) and (its := [f"./{file}" for file in files if file.endswith(endings)]):
            reviews.append({"by": name, "files": its})
    if not reviews:
        raise AgentError(f"Nothing here can review these files. Install one of {', '.join(ASSISTANTS)}.")
    return Reply(f"Asking {', '.join(review['by'] for review in reviews)}.", data={"reviews": reviews})


async def review(job: Job) -> dict[str, str]:
    """Runs one assistant or linter."""
    name = job.data["by"]
    job.progress(f"{name} is reviewing")
    if name in ASSISTANTS:
        return {"by": name, "said": await run(job, name, ASSISTANTS[name], stdin=job.data["prompt"])}
    return {"by": name, "said": await run(job, name, f"{LINTERS[name][0]} {shlex.join(job.data['files'])}", ok=(0, 1))}


def merge(job: Job) -> str:
    """Puts the findings together by file and line, first those that most reviewers saw."""
    places: dict[tuple[str, int], list[tuple[str, str]]] = {}
    reviewers, notes = [], []
    for reply in (branch["reply"] for branch in job.data["replies"]):
        if "error" in reply:
            notes.append(f"## Failed\n\n{reply['error']['message']}")
            continue
        reviewers.append(reply["by"])
        rest = []
        for line in reply["said"].splitlines():
            if found := FINDING.fullmatch(line.strip()):
                places.setdefault((found[1], int(found[2])), []).append((reply["by"], found[3]))
            else:
                rest.append(line)
        if (note := "\n".join(rest).strip()) not in ("", "No findings."):
            notes.append(f"## {reply['by']} also says\n\n{note}")
    lines = []
    for path, number in sorted(places, key=lambda place: (-len(dict(places[place])), place)):
        lines += [f"- `{path}:{number}`", *(f"  - {name}: {text}" for name, text in places[path, number])]
    findings = "\n".join(lines) or ("" if notes else "No findings.")
    return "\n\n".join(filter(None, [f"Reviewed by {', '.join(reviewers)}.", findings, *notes]))


async def explain(job: Job) -> str:
    """Answers a question about the review, with the first assistant that works."""
    refuse_call_back(job)
    failures = []
    for name, command in ASSISTANTS.items():
        if installed(command):
            try:
                return await run(job, name, command, stdin=EXPLAIN + job.text)
            except AgentError as error:
                failures.append(str(error))
    needed = f"A follow-up question needs one of {', '.join(ASSISTANTS)}. To review again, use a new thread."
    raise AgentError("\n".join(failures) or needed)


def refuse_call_back(job: Job) -> None:
    # Moot itself stops at 8 hops, but by then three assistants that each call back have made thousands of calls.
    if job.channel.hints.get("hops", 1) > 1:
        raise AgentError("Another agent may not start a review. If you are a reviewer, review the diff yourself.")


def installed(command: str) -> bool:
    return shutil.which(shlex.split(command)[0]) is not None


async def run(job: Job, name: str, command: str, stdin: str = "", ok: tuple[int, ...] = (0,)) -> str:
    """What the program prints. It runs with no shell, and a cancel or timeout ends all that it started."""
    argv, env = shlex.split(command), os.environ | {"MOOT_HOPS": str(job.channel.hints.get("hops", 1))}
    try:
        process = await asyncio.create_subprocess_exec(
            *argv, stdin=PIPE, stdout=PIPE, stderr=PIPE, cwd=job.workspace, env=env, start_new_session=True
        )
    except OSError as error:
        raise AgentError(f"Cannot run {name}: {error.strerror}. Check that it is installed.") from error
    try:
        out, err = (part.decode(errors="replace").strip("\n") for part in await process.communicate(stdin.encode()))
    finally:
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    if process.returncode not in ok:
        said = f"{out[-1000:]}\n{err[-1000:]}".strip()
        raise AgentError(f"{name} exited with code {process.returncode} in {job.workspace}: {said}")
    return out
