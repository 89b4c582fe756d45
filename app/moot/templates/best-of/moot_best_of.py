"""Compares the attempts. Only a patch that passes the tests can be the best."""

import json
import re
from typing import Any

from moot import Job, Reply


def shortlist(job: Job) -> Reply:
    """Finds the patches that pass the tests, smallest first, and shows them without their authors' names."""
    attempts = {name: read_attempt(reply) for name, reply in job.data.items()}
    finalists = [name for name, attempt in attempts.items() if attempt["passed"]]
    finalists.sort(key=lambda name: len(attempts[name]["patch"]))
    patches = [f"# Patch {number}\n\n{attempts[name]['patch']}" for number, name in enumerate(finalists, 1)]
    reports = {name: attempt["report"] for name, attempt in attempts.items()}
    commands = {name: attempts[name]["command"] for name in finalists}
    return Reply("\n".join(patches), data={"finalists": finalists, "reports": reports, "commands": commands})


def read_attempt(reply: Any) -> dict[str, Any]:
    if isinstance(reply, dict):
        return {"passed": False, "report": f"Failed: {reply['error']['message']}"}
    attempt: dict[str, Any] = json.loads(reply)
    if not attempt["patch"]:
        return {"passed": False, "report": f"{attempt['said']}\n\nIt changed nothing."}
    log, _, exit_code = attempt["log"].rpartition("\n")
    passed = exit_code == "0"
    result = "The tests pass." if passed else f"The tests fail, with exit code {exit_code}:\n\n```\n{log.strip()}\n```"
    report = "\n\n".join([attempt["said"], result, attempt["summary"], f"`{attempt['command']}`"])
    return attempt | {"passed": passed, "report": report}


def announce(job: Job) -> Reply:
    """Names the best patch and the command that applies it, and then reports on each attempt."""
    result = json.loads(job.text)
    finalists = {str(number): name for number, name in enumerate(result["finalists"], 1)}
    reports = [f"## {name}\n\n{report}" for name, report in result["reports"].items()]
    if not finalists:
        return Reply("\n\n".join(["No patch passes the tests.", *reports]), data={"best": None})
    choices = re.findall(r"(?im)\bbest\W+(?:patch\W*)?(\d+)\W*$", result["verdict"])
    if len(finalists) == 1:
        best, reason = finalists["1"], "It is the only one that passes the tests."
    elif choices and choices[-1] in finalists:
        authors = ", ".join(f"patch {number} is {name}'s" for number, name in finalists.items())
        best, reason = finalists[choices[-1]], f"The judge says ({authors}):\n\n{result['verdict']}"
    else:
        best, reason = finalists["1"], "The judge chose none, and this is the smallest that passes the tests."
    command = result["commands"][best]
    headline = f"The best patch is {best}'s. To apply it: `{command}`"
    sections = [headline, reason, *reports, f"## Result\n\n{headline}"]  # Again, since the top scrolls away.
    return Reply("\n\n".join(sections), data={"best": best, "command": command})
