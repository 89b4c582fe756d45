"""A run's files, served so that none can act as a page or script of the console."""

import hashlib
import re
from urllib.parse import quote

from starlette.responses import Response

from moot_coordinator.journal.left_out_files import as_left_out
from moot_coordinator.journal.run_view import files_of
from moot_coordinator.journal.state import RunState
from moot_core import File
from moot_core.errors import Refusal

_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/avif", "image/svg+xml")
_INERT = "sandbox; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"


def key_of(file: File) -> str:
    """Its place among the run's files would change as the run goes on."""
    return hashlib.sha256(f"{file.name}\0{file.media_type}\0{file.uri}".encode()).hexdigest()[:20]


def picture_type(file: File) -> str | None:
    media_type = file.media_type.partition(";")[0].strip().lower()
    return media_type if media_type in _PICTURES else None


def download(run: RunState, key: str) -> Response:
    files = (*run.started.request.files, *files_of(run))
    # A thread's page is made without the files' bytes, so its links have other keys.
    file = next((file for file in files if key_of(file) == key or key_of(as_left_out(file)) == key), None)
    if file is None or file.base64 is None:
        raise Refusal("This run has no such file. Follow a link on the run's page.", "not_found")
    return attachment(file)


def attachment(file: File) -> Response:
    """An <img> still shows an attachment, and an SVG in an <img> runs no script."""
    try:
        content = file.read()
    except ValueError as error:
        raise Refusal(f"{file.name} is damaged: its bytes are not base64. Ask for it again.") from error
    name = quote(re.split(r"[/\\]", file.name)[-1][-200:] or "file", safe="")
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{name}",
        "Content-Security-Policy": _INERT,
    }
    return Response(content, headers=headers, media_type=picture_type(file) or "application/octet-stream")
