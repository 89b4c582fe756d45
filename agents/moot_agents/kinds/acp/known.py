"""The coding agents that a team file can name, and what is particular to each."""

from moot_agents.kinds.acp.profile import Profile, Setup


class ClaudeCode(Profile):
    command = ("claude-agent-acp",)
    install = "npm install -g @agentclientprotocol/claude-agent-acp"
    sign_in = "claude-agent-acp --cli auth login"
    description = "Claude Code, a coding agent."
    key_variables = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")

    def mode(self, setup: Setup) -> str:
        return "default"


class Codex(Profile):
    command = ("codex-acp",)
    install = "npm install -g @agentclientprotocol/codex-acp"
    sign_in = "codex login"
    description = "Codex, a coding agent."
    key_variables = ("CODEX_API_KEY", "OPENAI_API_KEY")

    def mode(self, setup: Setup) -> str:
        return "read-only"


class GeminiCli(Profile):
    command = ("gemini", "--acp")
    install = "npm install -g @google/gemini-cli"
    sign_in = "gemini"
    description = "Gemini CLI, a coding agent."
    key_variables = ("GEMINI_API_KEY", "GOOGLE_API_KEY")


class OpenCode(Profile):
    command = ("opencode", "acp")
    install = "npm install -g opencode-ai"
    sign_in = "opencode auth login"
    description = "OpenCode, a coding agent."


KNOWN: dict[str, Profile] = {"claude": ClaudeCode(), "codex": Codex(), "gemini": GeminiCli(), "opencode": OpenCode()}
