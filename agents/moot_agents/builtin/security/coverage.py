"""Says what a scan checked, and what it did not."""

from collections import Counter

from moot_agents.builtin.markup import count, some
from moot_agents.builtin.security.findings import Scanned
from moot_agents.builtin.security.languages import WITH_RULES, language_name
from moot_agents.workspace.files import LeftOut

_GAPS = {
    "syntax": "code that does not parse in full",
    "foreign": "vendored, generated or minified code (secret scan only)",
    "huge": "files over 1 MB",
    "binary": "binary or unreadable files",
}
_LEFT_OUT: dict[LeftOut, str] = {
    "ignored": "git-ignored path",
    "dependencies": "dependency folder",
    "links": "symbolic link",
    "unreadable": "unreadable path",
}
_NEVER = ("git history", "known flaws in dependencies", "logic flaws, such as a missing permission check")
_FLAWS = "SQL, command and HTML injection, `eval`, weak hashes and randomness, TLS and JWT checks, and deserialising"


class Coverage:
    """`checked` counts by language the files that rules went through in full, and `no_rules` the code with none."""

    def __init__(self, results: dict[str, Scanned]) -> None:
        self._results = results
        self.read = [path for path, result in results.items() if result.gap in (None, "syntax", "foreign")]
        self.checked: Counter[str] = Counter()
        self.no_rules: Counter[str] = Counter()
        self.failed: list[str] = []
        for path, result in results.items():
            language = language_name(path)
            if language is None:
                continue
            if language not in WITH_RULES:
                self.no_rules[language] += 1
            elif result.gap:
                self.failed.append(path)
            else:
                self.checked[language] += 1

    def rules(self) -> str:
        """A sentence on which rules ran."""
        ran = []
        if self.checked["Python"]:
            ran.append(f"{count(self.checked['Python'], 'Python file')} by ruff's security rules")
        others = Counter({language: files for language, files in self.checked.items() if language != "Python"})
        if others:
            ran.append(f"{by_language(others)} for {_FLAWS}")
        ran.append(f"{count(len(self.read), 'file')} for secrets")
        return f"Checked: {'; '.join(ran)}."

    def gaps(self, total: int, left_out: Counter[LeftOut]) -> list[str]:
        """`total` is the number of files in the workspace."""
        gaps = []
        if self.no_rules:
            gaps.append(f"the code in {by_language(self.no_rules)} (no rules; secret scan only)")
        for gap, label in _GAPS.items():
            paths = [path for path, result in self._results.items() if result.gap == gap]
            if paths:
                # Code before pictures.
                gaps.append(f"{label}: {some(sorted(paths, key=lambda path: not language_name(path)), limit=3)}")
        others = sum(language_name(path) is None for path in self.read)
        if others:
            gaps.append(f"{count(others, 'file')} of other kinds (secret scan only)")
        if total > len(self._results):
            gaps.append(f"the workspace's {count(total - len(self._results), 'other file')}")
        gaps += [count(left_out[reason], label) for reason, label in _LEFT_OUT.items() if left_out[reason]]
        return [*gaps, *_NEVER]


def by_language(files: Counter[str]) -> str:
    return ", ".join(count(number, f"{language} file") for language, number in files.most_common())
