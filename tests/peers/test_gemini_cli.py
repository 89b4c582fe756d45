import pytest

from tests.peers.coding_agent_cases import Cases

pytestmark = pytest.mark.slow


class TestGeminiCli(Cases):
    agent, instructions_file, other_model = "gemini", "GEMINI.md", "gemini-2.5-flash"
    marks = ("hook", "server")
