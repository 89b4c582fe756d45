"""How a project's tests are run, going by its files."""

import re
import shlex
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from moot_core.decoding import decode_text


@dataclass(frozen=True)
class ProjectTests:
    """`command` is for a shell. `setup` installs what a worktree lacks, since it has no ignored files."""

    command: str
    setup: tuple[str, ...] = ()
    env: dict[str, str] = field(default_factory=dict)


_BY_FILE = {
    "Cargo.toml": "cargo test",
    "go.mod": "go test ./...",
    "mvnw": "./mvnw test",
    "pom.xml": "mvn test",
    "gradlew": "./gradlew test",
    "build.gradle": "gradle test",
    "build.gradle.kts": "gradle test",
}
_NODE_LOCKS = {
    "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
    "yarn.lock": "yarn install --frozen-lockfile",
    "bun.lock": "bun install --frozen-lockfile",
    "package-lock.json": "npm ci",
}
_PYTHON_TESTS = ("pytest.ini", "conftest.py", "test_*.py", "*_test.py", "test*/**/test_*.py", "*/tests/test_*.py")


def find_tests(folder: Path, command: str | None = None) -> ProjectTests | None:
    """A given `command` replaces the one that is found, and keeps its setup."""
    found = _node(folder) or _by_file(folder) or _python(folder) or _make(folder)
    if not command:
        return found
    return ProjectTests(command, found.setup, found.env) if found else ProjectTests(command)


def _has(file: Path, pattern: str) -> bool:
    return file.is_file() and bool(re.search(pattern, decode_text(file.read_bytes()) or ""))


def _node(folder: Path) -> ProjectTests | None:
    package = folder / "package.json"
    if not _has(package, r'"test"\s*:\s*"(?!echo \\"Error: no test)'):
        return None
    for lock, install in _NODE_LOCKS.items():
        if (folder / lock).is_file():
            setup = tuple(install.split())
            return ProjectTests(f"{setup[0]} run test", setup)
    needs_packages = _has(package, r'(?i)dependencies"\s*:\s*\{\s*"')
    return ProjectTests("npm run test", ("npm", "install", "--no-package-lock") if needs_packages else ())


def _by_file(folder: Path) -> ProjectTests | None:
    return next((ProjectTests(command) for name, command in _BY_FILE.items() if (folder / name).is_file()), None)


def _python(folder: Path) -> ProjectTests | None:
    if not any(any(folder.glob(pattern)) for pattern in _PYTHON_TESTS):
        return None
    env = {"PYTHONDONTWRITEBYTECODE": "1"}  # Or the patch has them, where they are not ignored.
    if (folder / "uv.lock").is_file():
        return ProjectTests("uv run pytest", env=env)
    if (folder / "poetry.lock").is_file():
        return ProjectTests("poetry run pytest", ("poetry", "install"), env)
    # An editable install leads to the user's own files. `python -m` and this path put the worktree's first.
    if (folder / "src").is_dir():
        env["PYTHONPATH"] = "src"
    return ProjectTests(f"{_interpreter(folder)} -m pytest", env=env)


def _interpreter(folder: Path) -> str:
    for name in (".venv", "venv"):
        python = folder.absolute() / name / "bin/python"
        if python.is_file():
            return shlex.quote(str(python))
    return "python" if shutil.which("python") else "python3"


def _make(folder: Path) -> ProjectTests | None:
    return ProjectTests("make test") if _has(folder / "Makefile", r"(?m)^test\s*:(?!=)") else None
