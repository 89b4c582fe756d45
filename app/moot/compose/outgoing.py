"""The host's proxies and certificate authorities, as `docker compose up` finds them, for each service."""

from collections.abc import Iterable

from moot.compose.mounts import bind
from moot.compose.variables import Environment

PROXIES = ("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy")
_AUTHORITIES = "/srv/authorities.pem"
AUTHORITIES_MOUNT = bind("${SSL_CERT_FILE:-/dev/null}", _AUTHORITIES)


def environment(services: Iterable[str]) -> Environment:
    """`services` are the file's own, which are never proxied."""
    # A bare name would also match a domain: an agent called `ai` would take api.x.ai out of the proxy.
    direct = ",".join(["localhost", "127.0.0.1", "host.docker.internal", *(f"{name}:8700" for name in services)])
    return dict.fromkeys((*PROXIES, "MOOT_PROXY_GUARDS")) | {
        "NO_PROXY": direct + ",${NO_PROXY:-${no_proxy:-}}",
        "no_proxy": direct + ",${no_proxy:-${NO_PROXY:-}}",
        "SSL_CERT_FILE": f"${{SSL_CERT_FILE:+{_AUTHORITIES}}}",
    }
