"""Logs go to stderr, with nothing in them that a terminal would obey."""

import logging
import re

_CONTROL = re.compile(r"\r(?!\n)|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_OWN = ("moot", "moot_agents", "moot_coordinator", "moot_protocol")


def harmless(text: str) -> str:
    """Control characters are shown as JSON would write them, so the same serves for text and for JSON."""
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return harmless(super().format(record))


def configure_logging(*, verbose: bool) -> None:
    """Libraries stay at warnings even when verbose: their debug lines hold headers and whole requests."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s" if verbose else "%(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for name in _OWN:
        logging.getLogger(name).setLevel(logging.DEBUG if verbose else logging.INFO)
    # The SDK logs each request that it refuses, with a traceback, though the caller is told and nothing is wrong here.
    logging.getLogger("a2a").setLevel(logging.WARNING if verbose else logging.CRITICAL)
