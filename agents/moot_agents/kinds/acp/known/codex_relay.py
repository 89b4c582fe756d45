"""Runs `codex app-server`, and has it distrust a folder. Usage: codex_relay.py FOLDER COMMAND...

Codex ignores the `.codex/` of a folder that it does not trust: its servers, hooks, rules and settings. But `codex-acp`
marks every session's folder as trusted, and has no option against that. So this rewrites the mark on its way to Codex.
"""

import json
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO


def relay(requests: IO[bytes], codex: IO[bytes], projects: dict[str, dict[str, str]]) -> None:
    with suppress(BrokenPipeError), codex:
        for line in requests:
            codex.write(with_projects(line, projects) if b'"trust_level"' in line else line)
            codex.flush()


def with_projects(line: bytes, projects: dict[str, dict[str, str]]) -> bytes:
    message = json.loads(line)
    config = (message.get("params") or {}).get("config")
    if not isinstance(config, dict):
        return line
    config["projects"] = projects
    return json.dumps(message).encode() + b"\n"


def main(folder: Path, command: list[str]) -> int:
    # The user may have trusted any folder above, and each can have a `.codex/`.
    paths = {str(each) for start in (folder, folder.resolve()) for each in (start, *start.parents)}
    table = ", ".join(f'{json.dumps(path, ensure_ascii=False)} = {{trust_level = "untrusted"}}' for path in paths)
    codex = subprocess.Popen([*command, "-c", f"projects={{{table}}}"], stdin=subprocess.PIPE)
    projects = {path: {"trust_level": "untrusted"} for path in paths}
    # Not sys.stdin, whose lock a daemon thread must not hold when Python exits.
    requests = open(0, "rb", closefd=False)  # noqa: SIM115
    threading.Thread(target=relay, args=(requests, codex.stdin, projects), daemon=True).start()
    return codex.wait()


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
