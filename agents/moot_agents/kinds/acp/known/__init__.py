"""The coding agents that a team file can name, and what is particular to each."""

from moot_agents.kinds.acp.known.claude import ClaudeCode
from moot_agents.kinds.acp.known.codex import Codex
from moot_agents.kinds.acp.known.gemini import GeminiCli
from moot_agents.kinds.acp.known.opencode import OpenCode
from moot_agents.kinds.acp.profile import Profile

KNOWN: dict[str, Profile] = {"claude": ClaudeCode(), "codex": Codex(), "gemini": GeminiCli(), "opencode": OpenCode()}
