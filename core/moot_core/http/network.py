"""The one rule for all that goes out: which proxy it takes, and which authorities are trusted."""

import os
import ssl
from collections.abc import Mapping
from functools import cached_property, lru_cache
from pathlib import Path

from moot_core.http.proxies import Proxies

PROXY_VARIABLES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY")
VARIABLES = (
    *PROXY_VARIABLES,
    *(name.lower() for name in PROXY_VARIABLES),
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "MOOT_PROXY_GUARDS",
)


class AuthorityError(OSError):
    """SSL_CERT_FILE cannot be used. The message says what to do."""


class Network:
    def __init__(self, settings: Mapping[str, str]) -> None:
        self.proxies = Proxies(settings)
        self.proxy_guards = settings.get("MOOT_PROXY_GUARDS", "").lower() in ("1", "true", "yes")
        self.authority_file = settings.get("SSL_CERT_FILE")
        self._authority_folder = settings.get("SSL_CERT_DIR")

    @property
    def is_plain(self) -> bool:
        """Whether a library's own defaults already follow the rule."""
        return not (self.proxies or self.authority_file or self._authority_folder)

    @cached_property
    def context(self) -> ssl.SSLContext:
        """Shared, since one is slow to make."""
        return self.new_context()

    def new_context(self, ca: Path | None = None) -> ssl.SSLContext:
        """It trusts the public authorities, those in SSL_CERT_FILE, and `ca`."""
        folder = self._authority_folder or ssl.get_default_verify_paths().openssl_capath
        context = ssl.create_default_context(cafile=_public_authorities(), capath=folder)
        try:
            if self.authority_file:
                context.load_verify_locations(self.authority_file)
        except OSError as error:
            reason = "it holds no certificates in PEM form" if isinstance(error, ssl.SSLError) else error.strerror
            raise AuthorityError(
                f"SSL_CERT_FILE names {self.authority_file}, which cannot be used: {reason}. Correct it, or unset it."
            ) from None
        if ca:
            context.load_verify_locations(ca)
        return context

    def authorities(self, ca: Path | None = None) -> bytes:
        """The same, as PEM, for a library that takes no context."""
        files = (_public_authorities(), self.authority_file, ca)
        return b"\n".join(Path(file).read_bytes() for file in files if file)


def current() -> Network:
    return of(os.environ)


def of(environment: Mapping[str, str]) -> Network:
    return _network(tuple((name, value) for name in VARIABLES if (value := environment.get(name, "").strip())))


@lru_cache(maxsize=8)
def _network(settings: tuple[tuple[str, str], ...]) -> Network:
    return Network(dict(settings))


def _public_authorities() -> str:
    """The system's file, which OpenSSL leaves out when SSL_CERT_FILE is set. Some builds of Python have none."""
    system = ssl.get_default_verify_paths().openssl_cafile
    if Path(system).is_file():
        return system
    import certifi

    return certifi.where()
