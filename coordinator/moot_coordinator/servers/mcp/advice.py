"""What a result tells the assistant to do next. With the `options`, a `moot` command finds this team's runs."""

from collections.abc import Sequence

from moot_coordinator.journal.run_view import Run
from moot_coordinator.servers.mcp.size_limits import cut


def advice_for(run: Run, options: str, *, caller_approves: bool) -> str:
    if any(question.kind == "question" or (caller_approves and not question.by) for question in run.questions):
        return "Put the open question to the user, then call answer with this run_id, its question_id and their words."
    if run.questions:
        return approval_advice(run.run_id, run.questions[0].id, options, run.questions[0].by)
    if run.status == "working":
        return "It is still running. Call get_run with this run_id to wait for the answer. Do not ask again."
    if run.patches:
        return f"{_patch_advice(run, options)} {_after_end(run)}"
    return _after_end(run)


def approval_advice(run_id: str, question_id: str, options: str, by: Sequence[str]) -> str:
    command = f"moot answer {run_id} yes --question {question_id} {cut(options, 300)}"
    who = f"{cut(' or '.join(by), 200)}, in person and not the requester," if by else "a person"
    return f"Only {who} can approve this. Ask them to run `{command}`, then call get_run with this run_id."


def _patch_advice(run: Run, options: str) -> str:
    choice = " --step PATH" if len(run.patches) > 1 else ""
    return (
        "No patch is in the user's files yet. To read one, call get_run with its URI as step. "
        f"If the user wants it, run `moot apply {run.run_id}{choice} {cut(options, 300)}`."
    )


def _after_end(run: Run) -> str:
    if run.error and run.error.code in ("no_agent", "thread_busy", "rejected"):
        return "Do as the error says, or tell the user."
    if run.status != "completed" or run.partial:
        return "Call retry with this run_id to redo only what did not succeed, or tell the user."
    return "To follow up, call ask with this thread."
