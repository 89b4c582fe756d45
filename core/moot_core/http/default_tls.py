"""Python's default trust in authorities, which is read only once a connection needs it."""

import ssl
from functools import cache
from typing import Any


@cache
def _default_context() -> ssl.SSLContext:
    context = ssl.create_default_context()
    context.set_alpn_protocols(["http/1.1"])
    return context


class _OnFirstUse(ssl.SSLContext):
    """An event loop starts TLS with `wrap_bio`. Used in any other way, it trusts nobody."""

    def wrap_bio(self, *args: Any, **kwargs: Any) -> ssl.SSLObject:
        return _default_context().wrap_bio(*args, **kwargs)


DEFAULT_TLS: ssl.SSLContext = _OnFirstUse(ssl.PROTOCOL_TLS_CLIENT)
