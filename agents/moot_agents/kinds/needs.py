"""What an agent needs in order to work. The launcher, `moot check` and `moot compose` read this, never its kind."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from pathlib import Path

from moot_agents.credential_keys import CredentialKeys, TokenSpec
from moot_agents.model_choice import ModelChoice, ServedModel, provider_variables
from moot_agents.processes.program import Program


class Access(IntEnum):
    """What an agent does in the workspace. Each level includes those before it."""

    NONE = 0
    READ = 1
    WRITE = 2
    RUN_CODE = 3


@dataclass(frozen=True)
class ModelNeed:
    """An agent with no model of its `own` uses the team's."""

    own: ModelChoice | None = None
    is_required: bool = True


@dataclass(frozen=True, kw_only=True)
class Needs:
    """A path starts from the team file's folder."""

    model: ModelNeed | None = None
    # Those that it reads by itself. The team file's `${VAR}`s and its provider's need not be listed.
    variables: tuple[str, ...] = ()
    # Either of these implies `Access.RUN_CODE`, and makes agents ask before they write the files that it names.
    programs: tuple[Program, ...] = ()
    python_modules: tuple[str, ...] = ()
    # The words that a command of the model's may start with. The files that they name are protected too.
    allowed_commands: tuple[Sequence[str], ...] = ()
    workspace: Access = Access.NONE
    # Though it runs programs, they have no need to write in the workspace.
    only_reads: bool = False
    # Files that only its own container is given. For a remote agent, that is the coordinator's.
    mounts: tuple[Path, ...] = ()
    # Files and values that are hidden from the other agents.
    secret_files: tuple[Path, ...] = ()
    secrets: frozenset[str] = frozenset()
    # Those of the `secret_files` that are replaced while it runs.
    token_files: tuple[Path, ...] = ()
    # They run in the team file's folder, and agents ask before they write the files that these name.
    token_commands: tuple[Program, ...] = ()
    # It holds something that cannot be sent to another process, such as a function.
    in_this_process: bool = False
    # Whether its process gets the variables of the `.env` beside the team file.
    env_file: bool = True
    # Its card is read from the team's files, so an agent that has it as a tool needs them too.
    card_from_files: bool = False
    # It searches by meaning, with the team's embedding model.
    embedding: bool = False

    @staticmethod
    def of_credentials(keys: CredentialKeys) -> "Needs":
        secrets = [keys.token] if isinstance(keys.token, str) else []
        if keys.oauth:
            secrets.append(keys.oauth.client_secret)
        for value in keys.headers.values():
            secrets += [value, value.rpartition(" ")[2]]  # With and without a scheme, such as Bearer.
        needs = Needs(secrets=frozenset(filter(None, secrets)))
        if keys.tls:
            files = tuple(filter(None, (keys.tls.ca, keys.tls.cert, keys.tls.key)))
            private = keys.tls.key or keys.tls.cert  # A certificate with no `key` holds its own.
            needs |= Needs(mounts=files, secret_files=(private,) if private else ())
        if isinstance(keys.token, TokenSpec) and keys.token.file:
            files = (keys.token.file,)
            needs |= Needs(mounts=files, secret_files=files, token_files=files)
        if isinstance(keys.token, TokenSpec) and keys.token.command:
            needs |= Needs(token_commands=(Program(keys.token.command, cwd=Path()),))
        return needs

    @staticmethod
    def of_model(model: ModelChoice | None) -> "Needs":
        if not isinstance(model, ServedModel):
            return Needs()
        return Needs.of_credentials(model) | Needs(secrets=frozenset([model.key] if model.key else []))

    def with_model(self, team_model: ModelChoice | None) -> "Needs":
        """With what the team's model needs, if it uses that."""
        if not self.uses_team_model:
            return self
        return replace(self | Needs.of_model(team_model), only_reads=self.only_reads)

    def __or__(self, other: "Needs") -> "Needs":
        """What both need, such as an agent and one of its tools."""
        return Needs(
            model=self.model or other.model,
            variables=self.variables + other.variables,
            programs=self.programs + other.programs,
            python_modules=self.python_modules + other.python_modules,
            allowed_commands=self.allowed_commands + other.allowed_commands,
            workspace=max(self.workspace, other.workspace),
            only_reads=self.only_reads and other.only_reads,
            mounts=self.mounts + other.mounts,
            secret_files=self.secret_files + other.secret_files,
            secrets=self.secrets | other.secrets,
            token_files=self.token_files + other.token_files,
            token_commands=self.token_commands + other.token_commands,
            in_this_process=self.in_this_process or other.in_this_process,
            env_file=self.env_file and other.env_file,
            card_from_files=self.card_from_files or other.card_from_files,
            embedding=self.embedding or other.embedding,
        )

    @property
    def runs_team_files(self) -> bool:
        return bool(self.programs or self.python_modules)

    @property
    def access(self) -> Access:
        return Access.RUN_CODE if self.runs_team_files else self.workspace

    @property
    def runs_code(self) -> bool:
        return self.access is Access.RUN_CODE

    @property
    def uses_team_model(self) -> bool:
        return self.model is not None and self.model.own is None

    def all_variables(self, team_model: ModelChoice | None) -> tuple[str, ...]:
        """`variables`, after those that its model's provider reads."""
        model = (self.model.own or team_model) if self.model else None
        return tuple(dict.fromkeys([*provider_variables(model), *self.variables]))
