"""What a conversation's state keeps of a coding agent, so that another process can carry on."""

import secrets
from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field

from moot_core import AgentError, File, Job, Usage


def new_token() -> str:
    return secrets.token_hex(8)


class SessionRecord(BaseModel):
    """The session of one workspace. `stamp` changes with each turn.

    `instructions` are those that it has had. They are None until it has got through a prompt.
    """

    key: str = Field(default_factory=new_token)
    stamp: str = ""
    session_id: str = ""
    folder: str = ""
    instructions: str | None = None
    totals: Usage = Usage()

    @classmethod
    def of(cls, job: Job) -> Self:
        return cls.model_validate(job.state.get("sessions", {}).get(str(job.workspace), {}))

    def put(self, job: Job) -> None:
        """A worktree's session is forgotten when the worktree has gone."""
        sessions = {path: each for path, each in job.state.get("sessions", {}).items() if Path(path).is_dir()}
        job.state["sessions"] = sessions | {str(job.workspace): self.model_dump(mode="json")}


class Work(BaseModel):
    """A task so far. It is kept while `question` waits for a person, with its session's `stamp` at the time.

    `granted` are approvals that have yet to be used, and `denied` are those that were refused.
    """

    question: str = ""
    stamp: str = ""
    text: str = ""
    files: list[File] = []
    granted: list[str] = []
    denied: list[str] = []

    @classmethod
    def taken_from(cls, job: Job) -> Self:
        if job.answer is None:
            return cls()
        saved = job.state.pop(job.channel.task_id, None)
        if saved is None:
            raise AgentError("It has lost its place in this work, so it cannot use the answer.", code="interrupted")
        return cls.model_validate(saved)

    def put(self, job: Job) -> None:
        job.state[job.channel.task_id] = self.model_dump(mode="json")
