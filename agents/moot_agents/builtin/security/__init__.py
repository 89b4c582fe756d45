"""The security agent: rules for five languages and a secret scan, over the part of a project that a request names."""

from pathlib import Path

from moot_agents.builtin.security.kinds import kinds_in
from moot_agents.builtin.security.report import report
from moot_agents.builtin.security.scanner import scanner_for
from moot_agents.builtin.security.scope import Scope, choose
from moot_agents.workspace.attached import is_attachments
from moot_agents.workspace.files import Workspace
from moot_agents.workspace.masking import mask
from moot_core import Job, Reply

__all__ = ["handle", "scan_security"]


def handle(job: Job) -> Reply:
    return scan_security(job.workspace, job.text)


def scan_security(workspace: Path, scope: str) -> Reply:
    """Scan the project for insecure Python, JavaScript, TypeScript, Go and Java, and for secrets in any text file.

    Returns the findings worst first, each with path:line and what to do, and says what was not checked. Secrets are
    masked. It matches patterns: it does not find logic flaws or vulnerable dependencies, or check other languages.

    Args:
        scope: Paths, globs, or the name of a part of the project, such as "src/api/" or "authentication".
            Empty for the whole project. Kinds of flaw named here, such as "SQL injection", are answered first.
    """
    folder = Workspace(workspace)
    listing = folder.scan()
    entries = {entry.path: entry for entry in (*listing.files, *listing.private)}
    if is_attachments(workspace):
        chosen = Scope(list(entries), attached=True)
    else:
        chosen = choose(mask(scope), list(entries), folder.root, lambda path: folder.read_text(entries[path]))
    results = scanner_for(folder.root).scan(chosen.paths, entries)
    return report(chosen, kinds_in(scope), results, list(entries), listing.left_out)
