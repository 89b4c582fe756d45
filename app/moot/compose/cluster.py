"""What `--cluster` adds: PostgreSQL, two coordinators, and a proxy that sends each request to either."""

from typing import Any

from moot.compose.mounts import escaped, state
from moot.compose.nginx import NGINX

COORDINATORS = ("coordinator-1", "coordinator-2")
SERVICES = (*COORDINATORS, "postgres", "proxy")
_PASSWORD = "${MOOT_POSTGRES_PASSWORD:?set it to a long random secret}"
STORE = {"MOOT_STORE": "postgresql://moot@postgres:5432/moot", "PGPASSWORD": _PASSWORD}
CONFIGS = {"proxy": {"content": escaped(NGINX)}}


def postgres() -> dict[str, Any]:
    return {
        "image": "postgres:17",
        "restart": "unless-stopped",
        "environment": {"POSTGRES_USER": "moot", "POSTGRES_DB": "moot", "POSTGRES_PASSWORD": _PASSWORD},
        "volumes": [state("postgres", "/var/lib/postgresql/data")],
        # Over TCP, which the image opens only once the database is made.
        "healthcheck": {
            "test": ["CMD", "pg_isready", "-h", "127.0.0.1", "-U", "moot"],
            "interval": "2s",
            "retries": 30,
        },
    }


def proxy(port: str) -> dict[str, Any]:
    return {
        "image": "nginx:1.28-alpine",
        "restart": "unless-stopped",
        "stop_grace_period": "30s",
        "configs": [{"source": "proxy", "target": "/etc/nginx/conf.d/default.conf"}],
        "ports": [port],
        "healthcheck": {
            "test": ["CMD", "wget", "-Y", "off", "-qO-", "http://127.0.0.1:8700/readyz"],
            "interval": "10s",
        },
        "depends_on": {name: {"condition": "service_healthy"} for name in COORDINATORS},
    }
