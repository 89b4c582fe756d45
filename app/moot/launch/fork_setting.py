"""Whether this process forks its local agents from templates."""

import sys

# On macOS, the system's libraries are not safe to use after a fork.
_is_on = sys.platform == "linux"


def is_on() -> bool:
    return _is_on


def turn_off() -> None:
    """For a command that may well start one agent only, to which a template would just add its memory."""
    global _is_on
    _is_on = False
