"""Writes a scan's results for a person, and as data."""

from collections import Counter, defaultdict
from dataclasses import asdict

from moot_agents.builtin.markup import code, count, some
from moot_agents.builtin.security.credentials import RULE
from moot_agents.builtin.security.findings import SEVERITIES, Finding, Scanned
from moot_agents.builtin.security.scanner import is_python
from moot_agents.builtin.security.scope import Scope
from moot_protocol import Reply

_PLACES_SHOWN = 5
_FINDINGS_IN_DATA = 500
_GAPS = {
    "syntax": "Python that does not parse (secret scan only)",
    "huge": "files over 1 MB",
    "binary": "binary or unreadable files",
}
_LEFT_OUT = {
    "ignored": "git-ignored path",
    "dependencies": "dependency folder",
    "links": "symbolic link",
    "unreadable": "unreadable path",
}


def report(scope: Scope, results: dict[str, Scanned], total: int, left_out: Counter[str]) -> Reply:
    everything = sorted(
        (finding for result in results.values() for finding in result.findings),
        key=lambda finding: (SEVERITIES.index(finding.severity), finding.path, finding.line),
    )
    findings = [finding for finding in everything if not finding.accepted]
    accepted = [finding for finding in everything if finding.accepted]
    read = [path for path, result in results.items() if result.gap in (None, "syntax")]
    counts = Counter(finding.severity for finding in findings)
    gaps = _gaps(results, total, left_out)

    tally = ", ".join(f"{counts[severity]} {severity}" for severity in SEVERITIES if counts[severity])
    verdict = f"**{count(len(findings), 'finding')}** ({tally})" if findings else "**No findings**"
    if scope.matched:
        where = f"whose paths fit {some(scope.matched)}: {some(_folded(read))}" if read else "that could be read"
    else:
        where = "across the whole workspace"
    blocks = [f"{verdict} in {count(len(read), 'file')} {where}."]
    if scope.missing:
        instead = "only the other parts were" if scope.matched else "the whole workspace was"
        blocks.insert(0, f"No file that may be scanned has a path like {some(scope.missing)}, so {instead} scanned.")
    blocks += _groups(findings)
    if accepted:
        blocks.append(f"Waived by a comment on the line: {some([f'{f.path}:{f.line}' for f in accepted])}.")
    blocks.append(f"Not scanned: {'; '.join(gaps)}.")
    data = {
        "scope": {"matched": scope.matched, "missing": scope.missing, "files": len(read)},
        "counts": {severity: counts[severity] for severity in SEVERITIES},
        "findings": [asdict(finding) for finding in findings[:_FINDINGS_IN_DATA]],
        "waived": [asdict(finding) for finding in accepted[:_FINDINGS_IN_DATA]],
        "not_scanned": gaps,
    }
    return Reply("\n\n".join(blocks), data)


def _groups(findings: list[Finding]) -> list[str]:
    """One block for each problem, so that its advice is given once."""
    groups = defaultdict(list)
    for finding in findings:
        groups[finding.severity, finding.problem, finding.advice].append(finding)
    blocks = []
    for (severity, problem, advice), group in groups.items():
        rules = ", ".join(sorted({finding.rule for finding in group} - {RULE}))
        lines = [f"**{severity.capitalize()}: {problem}**{f' ({rules})' if rules else ''}. {advice}"]
        for finding in group[:_PLACES_SHOWN]:
            lines.append(f"- {code(f'{finding.path}:{finding.line}')} {code(finding.snippet)}".rstrip())
        if rest := group[_PLACES_SHOWN:]:
            lines.append(f"- {len(rest)} more: {some([f'{f.path}:{f.line}' for f in rest], limit=10)}")
        blocks.append("\n".join(lines))
    return blocks


def _folded(paths: list[str]) -> list[str]:
    """A folder stands for its files when there are many."""
    if len(paths) <= _PLACES_SHOWN:
        return paths
    folders = Counter(path.rpartition("/")[0] for path in paths)
    return [
        f"{folder}/" if folder and size > 1 else path
        for folder, size in folders.most_common()
        for path in [path for path in paths if path.rpartition("/")[0] == folder][: 1 if folder else None]
    ]


def _gaps(results: dict[str, Scanned], total: int, left_out: Counter[str]) -> list[str]:
    gaps = [f"the workspace's {count(total - len(results), 'other file')}"] if total > len(results) else []
    if others := sum(result.gap is None and not is_python(path) for path, result in results.items()):
        gaps.append(f"the code in {count(others, 'non-Python file')} (secret scan only)")
    for gap, label in _GAPS.items():
        if paths := [path for path, result in results.items() if result.gap == gap]:
            gaps.append(f"{label}: {some(paths, limit=3)}")
    gaps += [count(left_out[reason], label) for reason, label in _LEFT_OUT.items() if left_out[reason]]
    return [
        *gaps,
        "git history",
        "known flaws in dependencies",
        "logic flaws, such as a missing permission check (the rules match patterns, and do not follow data)",
    ]
