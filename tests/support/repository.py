"""A user's git repository, and agents that work in one."""

import os
import subprocess

from moot import AgentError

IDENTITY = "git config user.name Tester; git config user.email tester@example.com"


def sh(folder, script):
    done = subprocess.run(["sh", "-ec", script], cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise AgentError(f"{script} failed: {done.stdout}{done.stderr}")
    return done.stdout.strip()


def make_repository(folder, options=""):
    folder.mkdir(parents=True, exist_ok=True)
    sh(folder, f"git init -q -b main {options}; {IDENTITY}")
    sh(folder, "echo one > a.txt; echo two > b.txt; echo '*.ignored' > .gitignore; git add .; git commit -qm first")
    return folder


def files_in(folder, *, with_git=False):
    """Each file's bytes and whether it is executable, or where it links to."""
    found = {}
    for parent, folders, files in os.walk(folder):
        if not with_git and ".git" in folders:
            folders.remove(".git")
        for path in (folder / parent / name for name in (*files, *folders) if with_git or name != ".git"):
            name = str(path.relative_to(folder))
            if path.is_symlink():
                found[name] = str(path.readlink())
            elif path.is_file():
                found[name] = (path.read_bytes(), os.access(path, os.X_OK))
    return found


class Shell:
    """An agent that runs its input as a script, in its workspace."""

    def __init__(self):
        self.scripts = []
        self.workspaces = []

    def run(self, job):
        self.scripts.append(job.text)
        self.workspaces.append(job.workspace)
        return sh(job.workspace, job.text) or "done"


def script(text, **options):
    return {"call": "sh", "input": text, **options}
