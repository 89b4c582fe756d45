"""The console's styles, script and icon."""

from functools import cache
from pathlib import Path

from starlette.responses import Response

from moot_core.errors import Refusal

_STATIC = Path(__file__).with_name("static")
# Each is the files that match its pattern, joined in the order of their paths, so that a page fetches it at one go.
_ASSETS = {
    "console.css": ("css/*/*.css", "text/css"),
    "icon.svg": ("icon.svg", "image/svg+xml"),
    **{path.name: (f"js/{path.name}", "text/javascript") for path in _STATIC.glob("js/*.js")},
}


def asset(name: str) -> Response:
    if name not in _ASSETS:
        raise Refusal("The console has no such file.", "not_found")
    pattern, media_type = _ASSETS[name]
    return Response(_joined(pattern), media_type=media_type, headers={"Cache-Control": "max-age=60"})


@cache
def _joined(pattern: str) -> bytes:
    return b"\n".join(path.read_bytes() for path in sorted(_STATIC.glob(pattern)))
