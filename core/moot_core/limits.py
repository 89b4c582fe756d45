"""How much of anything Moot takes in. The team key `limits` sets each one."""

from dataclasses import dataclass

MB = 1_000_000


@dataclass(frozen=True)
class Limits:
    request_bytes: int = 16 * MB
    reply_bytes: int = 16 * MB
    card_bytes: int = 1 * MB
    file_bytes: int = 10 * MB
    shared_bytes: int = 1 * MB
    # Protobuf, which the A2A SDK's server is built on, cannot carry data much deeper than this.
    nesting: int = 30
    steps: int = 10_000
    runs: int = 2_000
    runs_per_minute: int = 60_000
