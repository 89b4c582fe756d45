"""Tokens from a file or a command. No message here quotes what either gave, since that may be the token."""

import asyncio
import os
import re
import stat
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from moot_agents.processes.run import Exit, run_program
from moot_agents.token_formats import parse_token
from moot_core import AgentError
from moot_core.decoding import decode_text
from moot_core.http.credentials import Issued, NoCredentials

_MOST_BYTES = 100_000
# A file is cheap to read, and whoever replaces it may soon revoke the token that it held.
_FILE_SECONDS = 60
_UNKNOWN_LIFETIME_SECONDS = 300
# A command is not run for each request because it fails, or because its token looks expired by this clock.
_COMMAND_REST_SECONDS = 5
_SHOWN_CHARACTERS = 400
_SHORTEST_SECRET = 6
_LIKE_A_TOKEN = re.compile(r"(?=[\w.~+/=-]*\d)[\w.~+/=-]{20,}")


@dataclass(frozen=True)
class TokenFile:
    """It is opened by name each time, so a link that Kubernetes has swapped leads to the new token."""

    path: Path

    async def read(self) -> Issued:
        try:
            token, expires = parse_token(await asyncio.to_thread(self._text))
        except OSError as error:
            message = f"Its token file {self.path} cannot be read: {error.strerror}. Check that path."
            raise NoCredentials(message) from None
        except ValueError as error:
            raise NoCredentials(f"Its token file {self.path} holds {error}. It should hold only the token.") from None
        if expires is None:
            return Issued(token, _FILE_SECONDS)
        left = expires - time.time()
        return Issued(token, min(0.9 * left, _FILE_SECONDS), left)

    def _text(self) -> str:
        if not stat.S_ISREG(self.path.stat().st_mode):  # Opening a pipe could wait for ever.
            raise OSError(0, "it is not a plain file")
        with self.path.open("rb") as file:
            content = file.read(_MOST_BYTES + 1)
        if len(content) > _MOST_BYTES:
            raise ValueError(f"over {_MOST_BYTES:,} bytes")
        return decode_text(content) or ""


@dataclass(frozen=True)
class TokenCommand:
    argv: Sequence[str] = field(repr=False)
    folder: Path
    environment: Mapping[str, str] = field(repr=False)
    timeout: float

    async def read(self) -> Issued:
        result = await self._run()
        if result.code != 0:
            said = self._complaint(result)
            raise self._failed(f"exited with code {result.code}{said}. Check that it works by itself.")
        try:
            token, expires = parse_token(result.stdout)
        except ValueError as error:
            raise self._failed(f"printed {error}. It should print only the token.") from None
        if expires is None:
            return Issued(token, _UNKNOWN_LIFETIME_SECONDS)
        left = expires - time.time()
        return Issued(token, 0.9 * left if left > 0 else _COMMAND_REST_SECONDS, left)

    async def _run(self) -> Exit:
        argv = [os.path.expanduser(self.argv[0]), *self.argv[1:]]  # noqa: PTH111 (A Path would drop the ./ of ./run.)
        try:
            async with asyncio.timeout(self.timeout):
                return await run_program(argv, "", self.folder, self.environment, _MOST_BYTES)
        except TimeoutError:
            advice = "It cannot ask anybody anything, so sign in first. If it is only slow, raise token.timeout."
            raise self._failed(f"did not end in {self.timeout:g} s. {advice}") from None
        except AgentError as error:
            if error.failure.code == "too_large":
                raise self._failed(f"printed over {_MOST_BYTES:,} bytes. It should print only the token.") from None
            raise self._failed(f"did not start. {error}") from None

    def _failed(self, how: str) -> NoCredentials:
        return NoCredentials(f"Its token command {self.argv[0]} {how}", stands_seconds=_COMMAND_REST_SECONDS)

    def _complaint(self, result: Exit) -> str:
        """Its stderr often says what to do, such as `az login`. It may also trace what the command was given."""
        from moot_agents.workspace.masking import mask  # Slow to load, and only a failure needs them.
        from moot_agents.workspace.secret_names import is_secret

        named = [*self.environment.items(), *pairwise(self.argv)]
        secrets = [*result.stdout.split(), *(value for name, value in named if is_secret(name.lstrip("-"), value))]
        text = result.stderr
        for secret in sorted(secrets, key=len, reverse=True):
            if len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, "***")
        words = " ".join(_LIKE_A_TOKEN.sub("***", mask(text)).split())
        return f" ({words[-_SHOWN_CHARACTERS:]})" if words else ""
