"""A tiny process that kills an agent's programs when the agent is gone, even by `kill -9`.

It reads a process group id on each line, negative once that group has ended. It is run as a script, with no site.
Each agent that runs a program has one, so it does without `contextlib` and `signal`, which would add a megabyte.
"""

import os
import sys

_SIGKILL = 9


def _exists(group: int) -> bool:
    for send in (os.killpg, os.kill):  # It may not have made its group yet.
        try:
            send(group, 0)
        except OSError:
            continue
        return True
    return False


def main() -> None:
    groups: set[int] = set()
    for line in sys.stdin:
        group = int(line)
        if group > 0:
            groups.add(group)
        else:
            groups.discard(-group)
        groups = set(filter(_exists, groups))  # A program that could not start is never reported as ended.
    for group in groups:
        try:
            os.killpg(group, _SIGKILL)
        except OSError:
            continue


if __name__ == "__main__":
    main()
