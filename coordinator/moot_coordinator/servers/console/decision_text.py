"""The reply of a supervisor, a router or an agent that hands off, as text to read."""

from moot_coordinator.flows.reasons import as_words
from moot_coordinator.journal.state import CallState, RunState
from moot_core.text import find_json

_KEYS = ("calls", "answer", "agents", "handoff", "reason")
_LABELS = {"agents": "Chose", "handoff": "Passed to"}


def is_deciding(run: RunState, call: CallState) -> bool:
    step, _, role = call.path.rpartition("/")[0].removesuffix("/@again").rpartition("/")
    if role == "@by":
        return True
    routed = run.routes.get(f"{step}/{role}")
    return routed is not None and routed.decision.strategy == "handoff"


def decision_text(run: RunState, call: CallState) -> list[tuple[str, str]]:
    """Labels and their texts. There are none unless the call gave a decision."""
    if not (call.reply and is_deciding(run, call)):
        return []
    decision = call.reply.data
    if not (isinstance(decision, dict) and decision.keys() & _KEYS):
        try:
            decision, _ = find_json(call.reply.text, _KEYS)
        except ValueError:
            return []
    if not isinstance(decision, dict):
        return []
    lines: list[tuple[str, str]] = []
    for key, value in decision.items():
        if key == "calls" and isinstance(value, list):
            lines += map(_order, value)
        else:
            lines.append((_LABELS.get(key, key.capitalize()), as_words(value)))
    return [(label, text) for label, text in lines if text]


def _order(call: object) -> tuple[str, str]:
    if not isinstance(call, dict):
        return "Call", as_words(call)
    return f"To {as_words(call.get('agent'))}", as_words(call.get("instruction"))
