"""What the code, docs and security agents do, as tools."""

from collections.abc import Callable
from pathlib import Path

from moot_agents.builtin import code, docs, security
from moot_agents.processes.threads import in_thread
from moot_agents.tools.catalog import NoOptions, Tool
from moot_agents.tools.paging import clip
from moot_core import AgentError, Reply
from moot_core.embedding import EmbeddingChoice


def make_search_code(options: NoOptions, workspace: Path, embedding: EmbeddingChoice | None) -> Tool:
    async def search_code(query: str) -> Reply:
        return await _search(code.search_code, workspace, query, embedding)

    search_code.__doc__ = code.search_code.__doc__
    return search_code


def make_search_docs(options: NoOptions, workspace: Path, embedding: EmbeddingChoice | None) -> Tool:
    async def search_docs(query: str) -> Reply:
        return await _search(docs.search_docs, workspace, query, embedding)

    search_docs.__doc__ = docs.search_docs.__doc__
    return search_docs


def make_scan_security(options: NoOptions, workspace: Path) -> Tool:
    async def scan_security(scope: str = "") -> Reply:
        found = await in_thread(security.scan_security, workspace, scope)
        return Reply(clip(found.text, "Scan one folder at a time."), found.data)

    scan_security.__doc__ = security.scan_security.__doc__
    return scan_security


async def _search(
    search: Callable[..., Reply], workspace: Path, query: str, embedding: EmbeddingChoice | None
) -> Reply:
    if not query.strip():
        raise AgentError("The query is empty. Give a name or a few words to look for.")
    found = await in_thread(search, workspace, query, embedding)
    return Reply(clip(found.text, "Search for something narrower."), found.data)
