"""The code agent: ranked search over a workspace's source, in any language."""

from moot_agents.builtin.code.agent import handle, search_code

__all__ = ["handle", "search_code"]
