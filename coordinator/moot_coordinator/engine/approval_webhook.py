"""Telling a webhook that a run waits for approval."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field

import aiohttp

from moot_coordinator.flows.kinds.approve import VARIABLE
from moot_coordinator.journal import events as ev
from moot_coordinator.journal.state import RunState
from moot_core.http.outgoing import Pool, within
from moot_core.http.proxy_failures import explanation

log = logging.getLogger(__name__)

_TIMEOUT = within(10)
_QUOTED_CHARACTERS = 2000


@dataclass
class ApprovalWebhook:
    """`console` is where people reach this team. A webhook given as `${NAME}` is looked up in `environment`."""

    pool: Pool
    console: str
    environment: Mapping[str, str] = field(repr=False)

    async def post(self, run: RunState, asked: ev.Asked) -> bool:
        """False if it is worth another try. An error's own text is never logged, since the address may be a secret."""
        url = asked.notify or ""
        variable = VARIABLE.fullmatch(url)
        if variable:
            url = self.environment.get(variable[1], "").strip()
            if not url:
                log.warning("Nobody was told of the approval at %s: %s is not set.", asked.path, variable[1])
                return False
        body = self._notice(run, asked)
        try:
            async with self.pool.session.post(url, json=body, allow_redirects=False, timeout=_TIMEOUT) as response:
                status = response.status
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            _warn(asked, (explanation(error) or type(error).__name__).rstrip("."))
            return False
        if status < 300:
            return True
        _warn(asked, f"HTTP {status}")
        return status < 500 and status not in (408, 429)

    def _notice(self, run: RunState, asked: ev.Asked) -> dict[str, object]:
        import html  # Its table of entities is slow to load.

        link = f"{self.console.rstrip('/')}/console/runs/{run.run_id}"
        summary = f"{run.started.user or 'A run'} needs approval: {asked.text[:_QUOTED_CHARACTERS]}"
        return {
            # Chat webhooks show this, and read <...> as markup.
            "text": f"{html.escape(summary, quote=False)}\n{link}",
            "url": link,
            "run_id": run.run_id,
            "question_id": asked.id,
            "question": asked.text,
            "user": run.started.user or None,
            "by": asked.by,
        }


def _warn(asked: ev.Asked, trouble: str) -> None:
    log.warning("The `notify` webhook of step %s did not take its notice: %s.", asked.path, trouble)
