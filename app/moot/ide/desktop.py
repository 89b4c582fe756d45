"""Where Claude Desktop keeps its configuration, and how it reaches into WSL."""

import os
import subprocess
import sys
from pathlib import Path

from platformdirs import user_config_path

from moot.teamfile.errors import TeamError

_WINDOWS_SECONDS = 20


def wsl_distribution() -> str | None:
    return os.environ.get("WSL_DISTRO_NAME") or None


def config_folder() -> Path:
    if sys.platform == "darwin":  # It ignores XDG_CONFIG_HOME there, and platformdirs does not.
        return Path.home() / "Library/Application Support/Claude"
    if wsl_distribution():
        return _windows_folder()
    return user_config_path("Claude")


def _windows_folder() -> Path:
    """An MSIX package has its own copy of the roaming folder, which hides the user's."""
    try:
        # /d skips the user's start-up commands, and /u prints UTF-16 whatever the code page.
        lines = _output("cmd.exe", "/d", "/u", "/c", "set").decode("utf-16-le", "replace").splitlines()
        variables = {name.upper(): value for name, _, value in (line.partition("=") for line in lines)}
        local, roaming = (_as_linux_path(variables[name]) for name in ("LOCALAPPDATA", "APPDATA"))
    except (OSError, KeyError, subprocess.SubprocessError) as error:
        raise TeamError(
            f"Cannot ask Windows where Claude Desktop's settings are: {error}. Put cmd.exe on the PATH, or paste what "
            "--print gives into the file that Settings > Developer > Edit Config opens."
        ) from error
    return min(local.glob("Packages/Claude_*/LocalCache/Roaming/Claude"), default=roaming / "Claude")


def _as_linux_path(windows_path: str) -> Path:
    return Path(os.fsdecode(_output("wslpath", "-u", windows_path)).rstrip("\n"))


def _output(*argv: str) -> bytes:
    done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=_WINDOWS_SECONDS)
    return done.stdout
