import os
import shutil
import subprocess

import pytest

from moot_agents.workspace.files import Workspace
from moot_core import AgentError


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def listed(root):
    return [entry.path for entry in Workspace(root).scan().files]


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
@pytest.mark.parametrize("folder", ["", "app", "app/deep"])
@pytest.mark.parametrize(
    "ignores",
    [
        {".gitignore": "*.log\n!keep.log\n/top.py\n"},
        {".gitignore": "build/\n", "app/.gitignore": "!build/\n"},
        {".gitignore": "build/\n!build/out.py\n"},
        {".gitignore": "build/**\n!build/out.py\n"},
        {".gitignore": "*\n!*/\n!*.py\n"},
        {".gitignore": "app/deep/*.log\ntop.py/\n", "app/.gitignore": "/top.py\n"},
        {".gitignore": "\ufeff*.log\r\nbuild/ \r\n[\r\n!\r\n"},
        {".git/info/exclude": "*.log\ntop.py\n", ".gitignore": "!keep.log\n"},
    ],
)
def test_lists_what_git_lists(tmp_path, ignores, folder):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    names = ["top.py", "a.log", "keep.log", "build/out.py", "build/out.o"]
    write(tmp_path, {parent + name: "" for parent in ("", "app/", "app/deep/") for name in names} | ignores)
    command = ["git", "-c", f"core.excludesFile={os.devnull}", "ls-files", "--others", "--exclude-standard"]
    expected = subprocess.run(command, cwd=tmp_path / folder, check=True, capture_output=True, text=True).stdout
    assert listed(tmp_path / folder) == sorted(expected.split())


def test_a_workspace_that_its_repository_ignores_is_still_listed(tmp_path):
    write(tmp_path, {".git/HEAD": "", ".gitignore": "scratch/\n*.py\n", "scratch/app/a.py": ""})
    assert listed(tmp_path / "scratch/app") == ["a.py"]


def test_a_worktree_follows_its_repositorys_exclude_file(tmp_path):
    write(tmp_path, {"main/.git/info/exclude": "*.log", "main/.git/worktrees/w/commondir": "../..\n"})
    write(tmp_path / "w", {".git": "gitdir: ../main/.git/worktrees/w\n", "a.log": "", "a.py": ""})
    assert listed(tmp_path / "w") == ["a.py"]


def test_says_what_it_left_out_and_sets_env_files_apart(tmp_path, monkeypatch):
    root = tmp_path / "project"
    monkeypatch.setenv("MOOT_HOME", str(root / "state"))
    names = "a.py a.log .env app/.ENV.local .git/config py/pyvenv.cfg node_modules/x.js __pycache__/a.pyc state/runs.db"
    write(root, dict.fromkeys(names.split(), "") | {".gitignore": ".env\n*.log\n", "../outside/secret": ""})
    (root / "folder").symlink_to(tmp_path / "outside")
    (root / "file").symlink_to(tmp_path / "outside/secret")
    os.mkfifo(root / "pipe")
    listing = Workspace(root).scan()
    assert [entry.path for entry in listing.files] == [".gitignore", "a.py"]
    assert [entry.path for entry in listing.private] == [".env", "app/.ENV.local"]
    assert listing.left_out == {"ignored": 1, "dependencies": 2, "caches": 2, "links": 2, "unreadable": 1}


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("../other", "outside"),
        ("../project-two/a", "outside"),
        ("/", "outside"),
        ("out/new.txt", "outside"),
        (".env", "secrets"),
        ("app/.Env.production", "secrets"),
        ("alias", "secrets"),
        (".GIT/config", "version control"),
        ("app/../.git", "version control"),
        ("state/runs.db", "MOOT_HOME"),
        ("STATE/runs.db", "MOOT_HOME"),
        ("a\0b", "not a valid path"),
    ],
)
def test_refuses_a_path_that_is_off_limits(tmp_path, monkeypatch, path, reason):
    root = tmp_path / "project"
    monkeypatch.setenv("MOOT_HOME", str(root / "state"))
    write(root, {".env": "", "state/runs.db": ""})
    (root / "out").symlink_to(tmp_path)
    (root / "alias").symlink_to(".env")
    with pytest.raises(AgentError, match=reason):
        Workspace(root).resolve(path)


def test_resolves_new_files_and_links_that_stay_inside(tmp_path):
    (tmp_path / "link").symlink_to("app")
    workspace = Workspace(tmp_path)
    assert workspace.resolve("link/new.py") == workspace.root / "app/new.py"
    assert workspace.resolve(str(tmp_path / ".gitignore")) == workspace.root / ".gitignore"


def test_reads_text_but_not_binary_or_huge_files(tmp_path):
    write(tmp_path, {"a": b"\xef\xbb\xbfone\r\n\x0ctwo\xc3\xa9", "b": b"\x7fELF\0", "c": "x" * 1_000_001})
    workspace = Workspace(tmp_path)
    assert [workspace.read_text(entry) for entry in workspace.scan().files] == ["one\n\x0ctwoé", None, None]


def test_a_file_swapped_for_a_link_after_listing_is_not_read(tmp_path):
    write(tmp_path, {"project/a": "mine", "secret": "theirs"})
    workspace = Workspace(tmp_path / "project")
    [entry] = workspace.scan().files
    (tmp_path / "project/a").unlink()
    (tmp_path / "project/a").symlink_to(tmp_path / "secret")
    assert workspace.read_text(entry) is None


def test_a_missing_workspace_is_an_error(tmp_path):
    with pytest.raises(AgentError, match="not a folder"):
        Workspace(tmp_path / "typo").scan()


@pytest.mark.parametrize(("root", "path"), [(".AWS", "config"), ("home", ".ßh/config")])
def test_credentials_are_refused_by_any_spelling_that_a_mac_accepts(root, path, tmp_path):
    with pytest.raises(AgentError, match="hold secrets"):
        Workspace(tmp_path / root).resolve(path)
