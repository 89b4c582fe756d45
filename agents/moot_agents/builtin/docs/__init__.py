"""The docs agent: the passages of a workspace's documents that best match a question."""

from moot_agents.builtin.docs.agent import handle, search_docs

__all__ = ["handle", "search_docs"]
