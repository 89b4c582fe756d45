"""Writes a scan's results for a person, and as data."""

from collections import Counter, defaultdict

from moot_agents.builtin.markup import code, count, some
from moot_agents.builtin.roles import role_of
from moot_agents.builtin.security.coverage import Coverage, by_language
from moot_agents.builtin.security.credentials import RULE
from moot_agents.builtin.security.findings import SEVERITIES, Finding, Scanned
from moot_agents.builtin.security.kinds import Kind, kinds_in
from moot_agents.builtin.security.scope import Scope
from moot_agents.workspace.files import LeftOut
from moot_core import Reply

_PLACES_SHOWN = 5
_FILES_SHOWN = 12
_FINDINGS_IN_DATA = 500
_DATA_FIELDS = ("path", "line", "severity", "rule", "problem", "advice", "snippet", "accepted")


def report(
    scope: Scope, kinds: list[Kind], results: dict[str, Scanned], paths: list[str], left_out: Counter[LeftOut]
) -> Reply:
    everything = sorted(
        (finding for result in results.values() for finding in result.findings),
        key=lambda finding: (finding.aside, SEVERITIES.index(finding.severity), finding.path, finding.line),
    )
    findings = [finding for finding in everything if not finding.accepted]
    accepted = [finding for finding in everything if finding.accepted]
    counts = Counter(finding.severity for finding in findings)
    coverage = Coverage(results)
    gaps = coverage.gaps(len(paths), left_out)
    scanned = _scanned(scope, coverage.read, paths)

    # "The crypto module" says where to look, not what for.
    kinds = [kind for kind in kinds if not any(kind in kinds_in(part) for part in scope.matched)]
    rules = {rule for kind in kinds for rule in kind.rules}
    asked = [finding for finding in findings if not kinds or finding.rule in rules]
    others = [finding for finding in findings if kinds and finding.rule not in rules]
    if kinds:
        blocks = ["\n".join(_answer(kind, everything, coverage) for kind in kinds), f"Read {scanned}."]
    elif findings:
        totals = ", ".join(f"{counts[severity]} {severity}" for severity in SEVERITIES if counts[severity])
        blocks = [f"**{count(len(findings), 'finding')}** ({totals}) in {scanned}."]
    else:
        blocks = [f"{_nothing_found(coverage)} Read {scanned}."]
    blocks += _groups([finding for finding in asked if not finding.aside])
    blocks += _briefly(
        "Of other kinds (ask for a full scan to see what to do):", [each for each in others if not each.aside]
    )
    findings = sorted(asked + others, key=lambda finding: finding.aside)
    blocks += _briefly("In tests, examples, and vendored or generated code:", [each for each in findings if each.aside])
    if accepted:
        blocks.append(f"Waived by a comment on the line: {some([finding.place for finding in accepted])}.")
    blocks.append(coverage.rules())
    # A quiet report must not be taken for a clean bill of health. Each answer about a kind says its own gaps.
    is_quiet = all(finding.aside for finding in findings) or coverage.no_rules.total() > coverage.checked.total()
    blocks.insert(0 if is_quiet and not kinds else len(blocks), f"Not checked: {'; '.join(gaps)}.")
    if scope.missing:
        instead = "only the other parts were" if scope.matched else "the whole workspace was"
        blocks.insert(0, f"No file that may be scanned has a path like {some(scope.missing)}, so {instead} scanned.")
    data = {
        "scope": {"matched": scope.matched, "missing": scope.missing, "files": len(coverage.read)},
        "checked": dict(coverage.checked),
        "counts": {severity: counts[severity] for severity in SEVERITIES},
        "findings": [_as_data(finding) for finding in findings[:_FINDINGS_IN_DATA]],
        "waived": [_as_data(finding) for finding in accepted[:_FINDINGS_IN_DATA]],
        "not_scanned": gaps,
    }
    return Reply("\n\n".join(blocks), data)


def _as_data(finding: Finding) -> dict[str, object]:
    return {field: getattr(finding, field) for field in _DATA_FIELDS}


def _scanned(scope: Scope, read: list[str], paths: list[str]) -> str:
    files = count(len(read), "file")
    if scope.attached:
        return count(len(read), "attached file")
    if not scope.matched:
        return f"{files} across the whole workspace"
    if not read:
        return files
    read = sorted(read, key=lambda path: role_of(path) != "source")
    return f"{files} chosen for {some(scope.matched)}: {some(_folded(read, paths), _FILES_SHOWN)}"


def _nothing_found(coverage: Coverage) -> str:
    if coverage.checked:
        return f"**No findings** in the {by_language(coverage.checked)} that the rules checked."
    verdict = "**I cannot tell whether this is secure**, as the rules could check none of it."
    return f"{verdict} The secret scan found nothing." if coverage.read else verdict


def _answer(kind: Kind, findings: list[Finding], coverage: Coverage) -> str:
    rules = kind.rules
    of_kind = [finding for finding in findings if finding.rule in rules]
    found = [finding for finding in of_kind if not finding.accepted]
    checked = Counter({language: files for language, files in coverage.checked.items() if kind.rules_for(language)})
    unchecked = _unchecked(coverage.checked - checked + coverage.no_rules, coverage.failed)
    if not rules:
        verdict = "not checked, as no rule here looks for that"
    elif found:
        verdict = count(len(found), "finding")
    elif RULE in rules:
        verdict = "none found" if coverage.read else "not checked, as no file could be read"
    elif not checked:
        verdict = f"not checked in {unchecked}" if unchecked else "not checked, as no file here is code that has rules"
    elif unchecked:
        verdict = f"not checked in {unchecked}; none found in {by_language(checked)}"
    else:
        verdict = "none found"
    aside = sum(finding.aside for finding in found)
    if aside:
        verdict += f" ({aside} in tests, examples or others' code)"
    if len(of_kind) > len(found):
        verdict += f" ({len(of_kind) - len(found)} waived)"
    return f"- **{kind.name}**: {verdict}."


def _unchecked(no_rules: Counter[str], failed: list[str]) -> str:
    parts = []
    if no_rules:
        parts.append(f"{by_language(no_rules)} (no rule)")
    if failed:
        parts.append(f"{some(failed, limit=3)} (not parsed)")
    return " and ".join(parts)


def _briefly(heading: str, findings: list[Finding]) -> list[str]:
    if not findings:
        return []
    places = defaultdict(list)
    for finding in findings:
        places[f"{finding.severity.capitalize()}: {finding.problem}"].append(finding.place)
    lines = [f"- {problem}: {some(found, 2)}" for problem, found in places.items()]
    return ["\n".join([heading, *lines])]


def _groups(findings: list[Finding]) -> list[str]:
    """One block for each problem, so that its advice is given once."""
    groups = defaultdict(list)
    for finding in findings:
        groups[finding.severity, finding.problem, finding.advice].append(finding)
    blocks = []
    for (severity, problem, advice), group in groups.items():
        rules = ", ".join(sorted({finding.rule for finding in group} - {RULE}))
        title = f"**{severity.capitalize()}: {problem}**"
        if rules:
            title += f" ({rules})"
        lines = [f"{title}. {advice}"]
        for finding in group[:_PLACES_SHOWN]:
            lines.append(f"- {code(finding.place)} {code(finding.snippet)}".rstrip())
        rest = [finding.place for finding in group[_PLACES_SHOWN:]]
        if rest:
            lines.append(f"- {len(rest)} more: {some(rest, limit=10)}")
        blocks.append("\n".join(lines))
    return blocks


def _folded(read: list[str], paths: list[str]) -> list[str]:
    """When there are many files, a folder stands for its own, but only if all of them were read."""
    if len(read) <= _FILES_SHOWN:
        return read
    partly = {folder for path in set(paths).difference(read) for folder in _folders(path)}
    return list(dict.fromkeys(next((each for each in _folders(path) if each not in partly), path) for path in read))


def _folders(path: str) -> list[str]:
    return [path[: at + 1] for at, character in enumerate(path) if character == "/"]
