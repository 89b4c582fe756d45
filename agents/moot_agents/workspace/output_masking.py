"""Keeps credential files and secrets out of what a program prints for a model."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from moot_agents.token_formats import parse_token
from moot_agents.workspace import secret_files
from moot_agents.workspace.credential_files import holds_credentials, is_private_key
from moot_agents.workspace.files import Entry, Workspace, credentials_refused
from moot_agents.workspace.masking import MASK, mask, secrets_in
from moot_agents.workspace.quoted_files import QuotedFiles, as_printed
from moot_agents.workspace.secret_names import is_secret

_DIFF = re.compile(r'diff --git .* "?[a-z]/(.*?)"?$')
_FOUND_IN = re.compile(r"([\w./-]*[./][\w-]+)(?::\d+:|-\d+-|:)")
# A UTF-16 file that a program prints has a NUL beside each letter, which hides a secret from a pattern but not a model.
_WIDE_MARK = "\ufffd\ufffd"
_WIDE_LETTERS = re.compile(rf"(?:{_WIDE_MARK})?\x00?(?:[^\x00]\x00){{2,}}")
_TEMPLATES = (".example", ".sample", ".template", ".dist")
_SHORTEST_SECRET = 6


def check_arguments(workspace: Workspace, arguments: Sequence[str]) -> None:
    """Refuses an argument that names a credential file, also as `--file=NAME`, `@NAME` or git's `HEAD:NAME`."""
    for argument in arguments:
        for name in {argument, re.split("[=:@]", argument)[-1]}:
            path = os.path.realpath(workspace.root / name)
            inside = path.removeprefix(str(workspace.root))
            if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for an overlong name)
                continue
            if holds_credentials(name) or holds_credentials(inside) or secret_files.is_named(workspace.root, path):
                raise credentials_refused(name)
            if is_private_key(workspace.read_text(Entry(path, 0, 0)) or ""):
                raise credentials_refused(name)
        revision, colon, name = argument.partition(":")
        if colon and re.fullmatch(r"HEAD\S*|main|master|[0-9a-f]{7,40}|", revision) and holds_credentials(name):
            raise credentials_refused(name)


def mask_secrets(text: str, workspace: Path) -> str:
    """A program's output, such as a diff, without its secrets or the lines of credential files."""
    return OutputMasker(Workspace(workspace), [], {}).mask(text)


class OutputMasker:
    """Masks one program's output. It knows the workspace's credentials, which a program may print in any setting."""

    def __init__(self, workspace: Workspace, argv: Sequence[str], env: Mapping[str, str]) -> None:
        files = [word for word in argv[1:] if re.search(r"\.\w+$", word) and os.path.lexists(workspace.root / word)]
        # With `python app.py` or `pytest a.py`, the output is not that file's text.
        self._path = ""
        if files and argv[0] in ("cat", "head", "tail", "grep", "rg", "sed", "sort"):
            self._path = files[0]
        self._workspace, self._argv = workspace, argv
        known = {value for name, value in env.items() if is_secret(name, value)}
        self._lines: set[str] = set()
        self._listing = workspace.scan()
        for entry in self._listing.private:
            if entry.path.endswith(_TEMPLATES):
                continue
            text = workspace.read_text(entry) or ""
            known |= secrets_in(text, entry.path)
            lines = {line.strip() for line in text.split("\n") if len(line.strip()) >= 2 * _SHORTEST_SECRET}
            self._lines |= lines | set(map(as_printed, lines))
        for file in secret_files.real_paths(workspace.root):
            with suppress(ValueError):
                known.add(parse_token(workspace.read_text(Entry(file, 0, 0)) or "")[0])
        self._known = known

    def mask(self, text: str) -> str:
        if "\0" in text:
            text = _WIDE_LETTERS.sub(lambda wide: wide[0].replace("\0", "").removeprefix(_WIDE_MARK), text)
        quoted = QuotedFiles(self._workspace, self._listing.files, self._argv, text)
        lines = []
        for path, group in groupby(self._by_file(text), key=lambda line: line[0]):
            _, prefixes, contents = zip(*group, strict=True)
            masked = [MASK] * len(contents)
            if not holds_credentials(path):
                masked = mask("\n".join(contents), path).split("\n")
            for prefix, content, shown in zip(prefixes, contents, masked, strict=True):
                if not holds_credentials(path):
                    shown = quoted.mask(content, shown)
                if content.strip() in self._lines:
                    shown = MASK
                lines.append(prefix + shown)
        text = "\n".join(lines)
        # A password such as `postgres` is also a word, and hiding each use of the word would give it away.
        known = self._known | quoted.secrets
        odd = [value for value in known if len(value) >= _SHORTEST_SECRET and not re.fullmatch("[a-z]{,11}", value)]
        for secret in sorted(odd, key=len, reverse=True):
            text = text.replace(secret, MASK)
        return text

    def _by_file(self, text: str) -> Iterator[tuple[str, str, str]]:
        """For each line: the file that it quotes, what a diff or a search put before it, and the rest."""
        changed, in_hunk = "", False
        for line in text.split("\n"):
            header, found = _DIFF.match(line), _FOUND_IN.match(line)
            if header:
                changed, in_hunk = header[1], False
            if changed and line.startswith("@@"):
                in_hunk = True
                ranges, marks, context = line.partition(" @@")
                yield changed, ranges + marks, context
            elif in_hunk and line.startswith((" ", "+", "-")):
                yield changed, line[0], line[1:]
            elif found and (holds_credentials(found[1]) or re.search(r"\.(?:ya?ml|ini|cfg|conf|py|[jt]s)$", found[1])):
                yield found[1], found[0], line[found.end() :]
            else:
                yield self._path, "", line
