"""How the journal holds a person's yes.

What counts as yes is settled when the answer is stored. So a stored rejection stays one, whatever a later release
would make of its words.
"""

from moot_coordinator.journal import events as ev
from moot_core.messages import is_approval


def is_stored_yes(answer: str) -> bool:
    return answer.strip().lower() in ("yes", "y", "approve")


def answer_to_store(asked: ev.Asked, typed: str) -> str:
    if asked.kind == "approval" and is_approval(typed) and not is_stored_yes(typed):
        return "yes"
    return typed.encode(errors="replace").decode()
