"""Every named tool and its options. Checking a team file imports this, so a tool's code loads only when it is made."""

import importlib
import re
import shlex
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from moot_core import Reply
from moot_core.embedding import EmbeddingChoice

Tool = Callable[..., Awaitable[Reply]]
Method = Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"]
Provider = Literal["duckduckgo", "wikipedia", "searxng", "brave", "tavily"]


def _listed(value: object) -> object:
    if isinstance(value, str):
        return [value]
    return value


def _url(text: str) -> str:
    text = text.strip()
    parts = urlsplit(text)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("write a whole address that starts with http:// or https://")
    return text


def _host(text: str) -> str:
    if not re.fullmatch(r"(https?://\S+|[\w.:\[\]-]+/?)", text.strip()):
        raise ValueError("write host or host:port, one to an entry, with no wildcard or range")
    return text


def _command(text: str) -> str:
    words = shlex.split(text)
    if not words:
        raise ValueError("name a program, such as pytest or 'git diff'")
    if "*" in words:
        raise ValueError("leave out the *: any arguments may follow the words that you list")
    return text


_Url = Annotated[str, AfterValidator(_url)]
_Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]
_Hosts = Annotated[list[Annotated[str, AfterValidator(_host)]], BeforeValidator(_listed)]


class NoOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


class WebOptions(NoOptions):
    allow: _Hosts = Field(default=[], description="Private hosts that it may reach, as host or host:port.")
    timeout: _Seconds = 30


class SearchOptions(WebOptions):
    provider: Provider | None = Field(default=None, description="By default, the one whose variable is set.")
    key: str | None = Field(default=None, repr=False)
    url: _Url | None = Field(default=None, description="The service's base address.")

    @model_validator(mode="after")
    def _says_whose(self) -> Self:
        if (self.key or self.url) and not self.provider:
            raise ValueError("add `provider`, to say which service the key or url is for")
        return self


class RequestOptions(WebOptions):
    url: _Url | None = Field(default=None, description="A base address. Requests must stay under it.")
    headers: dict[str, str] = Field(default={}, repr=False, description="Sent only to `url`; the model sees none.")
    methods: Annotated[list[Method], BeforeValidator(_listed)] | None = Field(default=None, min_length=1)

    @model_validator(mode="after")
    def _headers_have_one_home(self) -> Self:
        if self.headers and not self.url:
            raise ValueError("add `url`, the only address that `headers` may be sent to")
        if self.url and (urlsplit(self.url).query or urlsplit(self.url).username):
            raise ValueError("the model sees `url`, so leave out its query and password, and send keys in `headers`")
        return self


class SlackOptions(WebOptions):
    webhook: _Url | None = Field(default=None, repr=False)
    token: str | None = Field(default=None, repr=False)
    channel: str | None = Field(default=None, description="With a token, the only channel that it posts to.")
    url: _Url | None = Field(default=None, description="The Web API's base address.")

    @model_validator(mode="after")
    def _one_way_in(self) -> Self:
        if self.webhook and (self.token or self.channel or self.url):
            raise ValueError("a `webhook` has its own channel and address, so leave out `token`, `channel` and `url`")
        return self


class CommandOptions(NoOptions):
    allow: Annotated[list[Annotated[str, AfterValidator(_command)]], BeforeValidator(_listed)] = Field(
        default=[], description="The words that a command may start with."
    )
    timeout: _Seconds = 120
    env: dict[str, str] = Field(default={}, repr=False, description="Variables to add to its environment.")


# Each module has a function `make_NAME(options, workspace)`.
_TOOLS: dict[str, tuple[str, type[BaseModel]]] = {
    "read_file": ("files", NoOptions),
    "write_file": ("files", NoOptions),
    "list_files": ("files", NoOptions),
    "search_code": ("project_search", NoOptions),
    "search_docs": ("project_search", NoOptions),
    "scan_security": ("project_search", NoOptions),
    "query_data": ("data", NoOptions),
    "calculate": ("data", NoOptions),
    "chart": ("chart", NoOptions),
    "web_search": ("web_search", SearchOptions),
    "fetch_page": ("fetch_page", WebOptions),
    "http_request": ("http_request", RequestOptions),
    "slack_message": ("slack", SlackOptions),
    "run_command": ("run_command", CommandOptions),
}
OPTIONS: dict[str, type[BaseModel]] = {name: options for name, (_, options) in _TOOLS.items()}
# Their `make_NAME` also takes the team's embedding model.
SEARCHERS = ("search_code", "search_docs")
WRITERS = ("write_file", "chart", "run_command")


def make_tool(name: str, options: BaseModel, workspace: Path, embedding: EmbeddingChoice | None = None) -> Tool:
    """The tool as a function whose name, signature and docstring are for the model. `options` is an `OPTIONS[name]`.

    Its reply's text is for the model and its files are for the caller. A call that fails, even for want of a key,
    raises AgentError with a message for the model.
    """
    module = importlib.import_module(f"moot_agents.tools.{_TOOLS[name][0]}")
    make: Callable[..., Tool] = getattr(module, f"make_{name}")
    if name in SEARCHERS:
        return make(options, workspace, embedding)
    return make(options, workspace)
