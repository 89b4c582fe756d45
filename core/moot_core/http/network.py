"""The one rule for all that goes out: which proxy it takes, and which authorities are trusted."""

import hashlib
import os
import re
import ssl
from collections import ChainMap
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

from moot_core.files import write_atomically
from moot_core.http.proxies import Proxies, Proxy, ProxySettingError

PROXY_VARIABLES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY")
_PATHS = ("SSL_CERT_FILE", "SSL_CERT_DIR")
VARIABLES = (
    *PROXY_VARIABLES,
    *(name.lower() for name in PROXY_VARIABLES),
    *_PATHS,
    "MOOT_PROXY_GUARDS",
)
_OTHER_NAMES = ("NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO")  # For SSL_CERT_FILE.
_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----", re.DOTALL)
_LOOPBACK = ("localhost", "127.0.0.1", "::1")

_from_env_file: dict[str, str] = {}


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
        _ = self.context  # It raises AuthorityError, where that library would only log.
        files = (_public_authorities(), self.authority_file, ca)
        return b"\n".join(Path(file).read_bytes() for file in files if file)


def current() -> Network:
    return of(ChainMap(_from_env_file, os.environ))


def adopt(environment: Mapping[str, str]) -> Network:
    """From now on this process also follows what a team's environment adds to its own, which is left as it is."""
    global _from_env_file
    _from_env_file = {name: environment[name] for name in VARIABLES if name in environment and name not in os.environ}
    return current()


def as_saved_in(folder: Path, saved: Mapping[str, str]) -> dict[str, str]:
    """A `.env` file's settings. Its paths start from `folder`, and the process's proxies win in either case."""
    overruled = {name.lower() for name in PROXY_VARIABLES if name in os.environ}
    settings = {name: value for name, value in saved.items() if name not in overruled}
    return settings | {name: str(folder / Path(saved[name]).expanduser()) for name in _PATHS if saved.get(name)}


def for_programs(
    environment: Mapping[str, str], cache: Path | None = None, *, with_passwords: bool = True
) -> dict[str, str]:
    """The network's variables alone, written so that other programs come as near to the rule as they can.

    Most programs trust only what SSL_CERT_FILE holds, so a copy with the public authorities too is kept in `cache`.
    """
    settings = {name: value for name in VARIABLES if (value := environment.get(name, "").strip())}
    settings |= {name: str(Path(settings[name]).absolute()) for name in _PATHS if name in settings}
    if cache and "SSL_CERT_FILE" in settings:
        with suppress(OSError):  # Whatever uses the file reports what is wrong with it.
            whole = _with_public_authorities(settings["SSL_CERT_FILE"], cache)
            settings |= dict.fromkeys(("SSL_CERT_FILE", *_OTHER_NAMES), whole)
    settings |= {name: environment[name] for name in _OTHER_NAMES if environment.get(name)}
    for name in [name for name in settings if name.upper() in PROXY_VARIABLES and name.upper() != "NO_PROXY"]:
        with suppress(ProxySettingError):
            settings[name] = Proxy.parse(name, settings[name]).url_with_login
        if "@" in settings[name] and not with_passwords:
            del settings[name]
    if proxies := of(environment).proxies:
        listed = "*" if "*" in proxies.exceptions else ",".join(dict.fromkeys([*proxies.exceptions, *_LOOPBACK]))
        settings |= {name: listed for name in ("NO_PROXY", "no_proxy") if name in settings or name.isupper()}
    return settings


def of(environment: Mapping[str, str]) -> Network:
    return _network(tuple((name, value) for name in VARIABLES if (value := environment.get(name, "").strip())))


@lru_cache(maxsize=8)
def _network(settings: tuple[tuple[str, str], ...]) -> Network:
    return Network(dict(settings))


def _with_public_authorities(file: str, cache: Path) -> str:
    own, public = Path(file).read_bytes(), Path(_public_authorities()).read_bytes()
    certificates = _CERTIFICATE.findall(own)  # A key that is kept in the same file is not copied.
    if public in own or not certificates:
        return file
    both = b"\n".join([public, *certificates, b""])
    copy = cache / "authorities" / f"{hashlib.sha256(both).hexdigest()[:16]}.pem"
    if not copy.is_file() or copy.read_bytes() != both:
        write_atomically(copy, both, durable=False)
    return str(copy)


def _public_authorities() -> str:
    """The system's file, which OpenSSL leaves out when SSL_CERT_FILE is set. Some builds of Python have none."""
    system = ssl.get_default_verify_paths().openssl_cafile
    if Path(system).is_file():
        return system
    import certifi

    return certifi.where()
