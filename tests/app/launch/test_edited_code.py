"""A cached reply is not given once the code that made it has been edited."""

import pytest

from moot import Team

pytestmark = pytest.mark.slow

AGENTS = {
    "function": "{python: 'desk:reply'}",
    "hook": "{model: {replies: [Hello.]}, hooks: {after_model: 'desk:reply'}}",
    "script": "{command: [sh, desk.sh]}",
}


@pytest.mark.parametrize("kind", AGENTS)
async def test_an_edit_to_a_file_that_it_uses_is_seen(kind, tmp_path):
    (tmp_path / "moot.yaml").write_text(f"agents: {{a: {AGENTS[kind]}}}\nflows: {{main: {{call: a, cache: 600}}}}")
    (tmp_path / "desk.py").write_text("from words import WORD\ndef reply(job, text=''): return WORD")
    (tmp_path / "desk.sh").write_text("sh ./words.sh")
    runs = []
    for word in ("old", "old", "newer"):
        (tmp_path / "words.py").write_text(f"WORD = {word!r}")
        (tmp_path / "words.sh").write_text(f"printf {word}")
        async with Team.load(tmp_path / "moot.yaml", workspace=tmp_path) as team:
            runs.append(await team.ask("x"))
    assert [(run.answer, run.steps[0].reused) for run in runs] == [("old", False), ("old", True), ("newer", False)]
