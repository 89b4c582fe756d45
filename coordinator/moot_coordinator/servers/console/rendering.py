"""The templates, and how they write times, sizes and sums."""

import hashlib
import json
import re
import secrets
import time
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from moot_coordinator.access.approvers import why_nobody_can_approve
from moot_coordinator.journal.closings import closings
from moot_coordinator.journal.consent import is_stored_yes
from moot_coordinator.journal.left_out_files import may_be_left_out
from moot_coordinator.journal.progress import kept_progress
from moot_coordinator.servers.console.diffs import quoted_diff
from moot_coordinator.servers.console.files import key_of, picture_type
from moot_coordinator.servers.console.markdown import markdown
from moot_coordinator.servers.console.patches import shown_patches
from moot_coordinator.servers.console.shared_state import latest_with_state, shared_rows
from moot_core.messages import Content

# Control characters, and those that hide text or turn its direction round.
_UNSEEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]")


def render(template: str, values: dict[str, Any]) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,
        auto_reload=False,
    )
    filters = (
        markdown,
        key_of,
        may_be_left_out,
        picture_type,
        is_stored_yes,
        ago,
        anchor,
        duration,
        dollars,
        counted,
        size,
        exact,
        sentence,
        prose_and_data,
        kept_progress,
        quoted_diff,
        shown_patches,
        latest_with_state,
        shared_rows,
    )
    environment.filters |= {each.__name__: each for each in filters}
    environment.globals |= {each.__name__: each for each in (closings, form_key, why_nobody_can_approve)}
    return environment


def form_key() -> Markup:
    """With this field, a form that is sent twice is acted on once."""
    return Markup('<input type="hidden" name="key" value="{}" data-keep>').format(secrets.token_hex(16))


def sentence(words: object) -> str:
    """Unlike `capitalize`, it leaves the capitals of names."""
    text = str(words)
    return text[:1].upper() + text[1:]


def ago(moment: float) -> Markup:
    seconds, when = time.time() - moment, datetime.fromtimestamp(moment, UTC)
    if seconds < 60:
        words = "just now"
    elif seconds < 3600:
        words = f"{seconds // 60:.0f} min ago"
    elif seconds < 48 * 3600:
        words = f"{seconds // 3600:.0f} h ago"
    else:
        words = f"{when.day} {when:%b %Y}"
    stamps = when.isoformat(timespec="seconds"), f"{when:%Y-%m-%d %H:%M:%S} UTC"
    return Markup('<time datetime="{}" title="{}">{}</time>').format(*stamps, words)


def anchor(text: str) -> str:
    """An element's id, for any text."""
    return "n" + hashlib.sha256(text.encode()).hexdigest()[:12]


def duration(seconds: float) -> str:
    if seconds < 0.9995:
        return f"{1000 * seconds:.0f} ms"
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    if minutes < 60:
        return f"{minutes} min {rest} s"
    return f"{minutes // 60} h {minutes % 60} min"


def dollars(cost: float) -> str:
    if 0 < cost < 0.0001:
        return "<$0.0001"
    if 0 < cost < 1:
        return f"${cost:.4f}"
    return f"${cost:,.2f}"


def counted(number: int, noun: str) -> str:
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {noun}s"


def size(base64: str) -> str:
    count = len(base64.rstrip("=")) * 3 // 4
    if count < 1000:
        return counted(count, "byte")
    if count < 1e6:
        return f"{count / 1e3:.0f} kB"
    return f"{count / 1e6:.1f} MB"


def exact(text: str) -> str:
    """What a person approves must be what they see."""
    return _UNSEEN.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def prose_and_data(content: Content) -> tuple[str, str]:
    """A text that is only the data again is left out."""
    if content.data is None:
        return content.text, ""
    data = json.dumps(content.data, ensure_ascii=False, indent=2)
    if content.text == Content.of_data(content.data).text:
        return "", data
    return content.text, data
