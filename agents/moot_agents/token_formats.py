"""Finding a token and its expiry in what a file holds or a command prints."""

import base64
import json
import math
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

# Kubernetes' ExecCredential has it under `status`, and `gcloud config config-helper` under `credential`.
_HOLDERS = ("status", "credential")
_TOKEN_KEYS = ("accessToken", "access_token", "token")
# `az` gives both of the first two, and the second is in local time with no zone.
_EXPIRY_KEYS = ("expires_on", "expiresOn", "expirationTimestamp", "token_expiry", "expires_at", "expiry")


def parse_token(text: str) -> tuple[str, float | None]:
    """The token, and the Unix time at which it expires, if that is known.

    Raises ValueError, with a few words for what was there instead.
    """
    text = text.removeprefix("\ufeff").strip()
    token, stated = _from_json(text) if text.startswith(("{", '"')) else (text, None)
    token = re.sub(r"(?i)^bearer +", "", token.strip())
    if not token:
        raise ValueError("no token")
    if not re.fullmatch(r"[!-~]+", token):
        raise ValueError("several words or lines, or characters that a header cannot carry")
    known = [each for each in (stated, _expiry_of_jwt(token)) if each is not None]
    return token, min(known, default=None)


def _from_json(text: str) -> tuple[str, float | None]:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        raise ValueError("broken JSON") from None
    if isinstance(document, str):
        return document, None
    for part in (document, *(document.get(key) for key in _HOLDERS)):
        for key in _TOKEN_KEYS:
            if isinstance(part, dict) and isinstance(part.get(key), str):
                return part[key], next(_expiries_in(part), None)
    raise ValueError("JSON with no accessToken, access_token, token or status.token")


def _expiries_in(part: dict[str, Any]) -> Iterator[float]:
    for key in _EXPIRY_KEYS:
        moment = _as_time(part.get(key))
        if moment is not None:
            yield moment
    lifetime = _as_number(part.get("expires_in"))
    if lifetime is not None:
        yield time.time() + lifetime


def _expiry_of_jwt(token: str) -> float | None:
    """The signature is for the server to check. A wrong `exp` costs only a refusal, or an early read."""
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        _, claims, _ = token.split(".")
        return _as_number(json.loads(base64.urlsafe_b64decode(claims + "=="))["exp"])
    return None


def _as_time(value: Any) -> float | None:
    number = _as_number(value)
    if number is None:
        with suppress(ValueError, TypeError, OverflowError):
            return datetime.fromisoformat(value).timestamp()
    return number


def _as_number(value: Any) -> float | None:
    with suppress(ValueError, TypeError, OverflowError):
        if math.isfinite(float(value)):
            return float(value)
    return None
