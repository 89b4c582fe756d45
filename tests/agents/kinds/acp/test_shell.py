"""`allow` matches a line only if a real shell would run that one command, with those very words."""

import random
import shutil
import subprocess

import pytest

from moot_agents.kinds.acp.shell import simple_words

PLAIN = [
    "a",
    "-k",
    "x=1",
    "HEAD~1",
    "é",
    "a/b.py::c",
    " ",
    " ",
    " ",
    "\t",
    "'a; b'",
    '"c > d"',
    "''",
    "'$(e)'",
    "@",
    "%",
]
SPECIAL = [*";&|<>()$`\\\"'*?[]{}~#!=^:,\n\r\x0b\xa0", "&&", "$(evil)", "`evil`", "$HOME", "<(evil)", "{a,b}", "$'\\n'"]
SPECIAL += ['"$(evil)"', '"`evil`"', "\\\n", "; evil", "\nevil", "2>&1", "~/x", "=~", ":~"]


def lines(count):
    chance = random.Random(15)
    for _ in range(count):
        pieces = [chance.choice(SPECIAL if chance.random() < 0.25 else PLAIN) for _ in range(chance.randint(1, 7))]
        yield "show " + "".join(pieces)


@pytest.mark.parametrize("shell", [shell for shell in ("sh", "bash", "zsh") if shutil.which(shell)])
def test_a_shell_runs_a_simple_line_as_its_words_and_nothing_else(shell, tmp_path):
    (tmp_path / "a").touch()
    read = {line: simple_words(line) for line in lines(20_000)}
    simple = {line: words for line, words in read.items() if words}
    assert 1000 < len(simple) < len(read) - 1000
    program = "show() { printf '%s\\0' show \"$@\"; printf '\\1'; }\nevil() { touch evil; }\n" + "\n".join(simple)
    done = subprocess.run([shell], input=program.encode(), cwd=tmp_path, capture_output=True, check=True)
    assert [call.split("\0")[:-1] for call in done.stdout.decode().split("\1")[:-1]] == list(simple.values())
    assert (done.stderr, [path.name for path in tmp_path.iterdir()]) == (b"", ["a"])


def test_a_long_line_is_read_in_one_pass():
    assert simple_words("a " * 200_000 + ";") is None
