"""Finds secrets in text of any language. Nothing is checked over the network, and no value is kept."""

import re
import string
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
from detect_secrets.filters import heuristic
from detect_secrets.plugins.aws import AWSKeyDetector
from detect_secrets.plugins.base import BasePlugin, RegexBasedDetector
from detect_secrets.plugins.basic_auth import BasicAuthDetector
from detect_secrets.plugins.private_key import PrivateKeyDetector

from moot_agents.builtin.security.findings import Finding, Severity
from moot_agents.workspace.masking import MANIFEST, MASK, SECRET_NAME, TOKEN_SHAPES, mask

RULE = "secret"
_ADVICE = "If it is real, revoke it, and read the new one from the environment or a secret store."

# An address is no secret, and Artifactory's pattern matches ordinary words in capitals.
_UNWANTED = ("Public IP (ipv4)", "Artifactory Credentials")
_KINDS: Mapping[str, type[BasePlugin]] = get_mapping_from_secret_type_to_class()
_DETECTORS = [
    kind() for name, kind in sorted(_KINDS.items()) if issubclass(kind, RegexBasedDetector) and name not in _UNWANTED
]
_NEWER_TOKENS = re.compile(rf"(?<![\w+/-])(?:{'|'.join(shape for shape in TOKEN_SHAPES if 'eyJ' not in shape)})")

_RUN_BYTES = bytes(ord("a") if chr(byte) in string.ascii_letters + string.digits + "_-" else 32 for byte in range(256))
_LONG_RUN = re.compile(b"a" * 20 + b"a*")
_RANDOM = re.compile(rb"\d\D*\d|[A-Z]{12}|([a-zA-Z])\1{5}")
# One pattern for each word: `re` skips ahead to a fixed beginning many times faster than to alternatives.
_SHAPE_HINTS = [re.compile(rb"://[^\s/@:]*:[^\s/@]*@"), re.compile(rb"key(?:(?<=private key)|(?<=accountkey)=|-file)")]
_WORDS = (b"pass", b"pwd", b"secret", b"token", b"key", b"credential")
_ASSIGNMENT = rb"""[\w-]{0,40}+["'\]]{0,2} *(?::[\w\[\]| ]{1,30}=|[:!=]={0,2}>?|(?<=["']),) *[bru]?["'`]"""
_NAMES = [re.compile(word) for word in _WORDS]
_NAMES_WITH_QUOTES = [re.compile(word + _ASSIGNMENT) for word in _WORDS] + [re.compile(rb"auth *=? *\(")]
_LONGEST_LINE = 2_000

_NAMED = r"(?<![\w.-])(?P<name>[\w.-]{1,80}+)"
_QUOTED = re.compile(
    rf"""{_NAMED}(?:["'\]]{{0,2}} *(?:: *[\w\[\]| ]{{1,30}}=|[:!=]={{0,2}}>?)|(?<=[A-Z])["'],) *"""
    r"""[bru]?(?P<quote>["'`])(?=(?P<value>(?:(?!(?P=quote)).){1,500}+)(?P=quote))"""
)
_USER_AND_PASSWORD = re.compile(
    r"""(?i)(?:auth *= *|(?:basic|digest)auth)\((?:"[^"]*"|'[^']*'|\w+), *(["'])(.+?)\1\)"""
)
_BACKTICK_STRINGS = re.compile(r"\.(?:[cm]?[jt]sx?|go)$")
_BARE = re.compile(rf"""{_NAMED} *[:=] *(?P<value>[^\s"'`]+) *(?:$|#)""")
_SETTINGS = re.compile(r"(?i)(?:\.(?:ya?ml|ini|cfg|conf|cnf|properties|sh|env|npmrc|pypirc)|credentials)$|dockerfile")
_SECRET_ENDING = re.compile(rf"(?i){SECRET_NAME}(?:[_-]?(?:key|base|value|prod|dev|live|test|\d+))*$")
_PLACEHOLDER = re.compile(
    r"(?i)your|example|dummy|placeholder|redacted|xxx|\*\*\*|\.\.\.|…|^[<{\[%]|^\$[a-z_]\w*$|[{$][{(]|\{\w*\}|^(?:my[_-]?)?"
    r"(?:none|null|true|false|yes|no|str|string|pass|passwd|password|pwd|token|bearer|required|optional|read|write)$"
)
_KEY_BODY = re.compile(r"[A-Za-z0-9+/]{40}")


def find_secrets(path: str, text: str) -> list[Finding]:
    """At most one finding a line."""
    bare = is_env_file(path) or bool(_SETTINGS.search(path))
    shaped, named = _candidates(text, bare)
    if not shaped and not named:
        return []
    lines = text.split("\n")
    findings = []
    for index in sorted(shaped | named):
        line = lines[index]
        finding = _by_shape(path, lines, index) if index in shaped else None
        if finding is None and index in named:
            finding = _by_name(path, index + 1, line, bare)
        if finding:
            waived = re.search(r"pragma: ?allowlist secret|noqa:.*\bS10[567]\b|# ?nosec\b", line)
            findings.append(replace(finding, accepted=bool(waived)))
    return findings


def _by_name(path: str, number: int, line: str, bare: bool) -> Finding | None:
    if MANIFEST.search(path) and mask(line, path) == line:
        return None  # A dependency's version, as in `rpassword = "7.0"`.
    # In most languages, backticks only mark code in a comment.
    matches = [match for match in _QUOTED.finditer(line) if match["quote"] != "`" or _BACKTICK_STRINGS.search(path)]
    matches = [match for match in matches if not _is_between_strings(match)]
    if bare:
        matches += _BARE.finditer(line)
    for match in matches:
        finding = assigned(path, number, match["name"], match["value"])
        if finding:
            return finding
    pair = _USER_AND_PASSWORD.search(line)
    if pair:
        return assigned(path, number, "password", pair[2])
    return None


def _is_between_strings(match: re.Match[str]) -> bool:
    """As in `prompt("Password: ").expect("No input")`, where the quote after the name closes a string."""
    closes = match.string.count(match["quote"], 0, match.start("quote")) % 2
    return bool(closes) and match["value"].startswith((" ", ")", ",", "+", ".", "]", ";"))


def find_credentials(path: str, text: str) -> list[Finding]:
    """The secrets in a credential file, by place and kind alone. Such files have forms of their own."""
    found = {finding.line: replace(finding, snippet="") for finding in find_secrets(path, text)}
    if any(finding.form == "private_key" for finding in found.values()):
        return list(found.values())
    pairs = zip(text.split("\n"), mask(text, path).split("\n"), strict=True)
    for number, (line, masked) in enumerate(pairs, 1):
        if line != masked and not _PLACEHOLDER.search(line.partition("=")[2]):
            found.setdefault(number, Finding(path, number, "high", RULE, "Secret in a credential file", _ADVICE))
    return list(found.values())


def assigned(path: str, line: int, name: str, value: str, *, accepted: bool = False) -> Finding | None:
    """A finding, unless the name is only about a secret (`token_url`) or the value is a label or placeholder."""
    # Any kind of key counts when its value looks random; `sort_key = "name"` does not.
    random_key = name.lower().endswith("_key") and re.fullmatch(r"(?=.*\d.*\d)(?=.*[A-Za-z])[A-Za-z0-9+/=]{16,}", value)
    if not (_SECRET_ENDING.search(name) or random_key) or len(value) < 3 or _is_placeholder(value):
        return None
    strong_name = re.search(r"(?i)pass|pwd|secret", name)
    wordy = re.fullmatch(r"[A-Za-z_.:/ -]+", value) and not re.fullmatch(
        r"(?!(?:[A-Z]?[a-z]{2,}+)+$)[A-Za-z]{20,}", value
    )
    if wordy and (not strong_name or _letters(value) == _letters(name) or value.endswith((" ", ":"))):
        return None
    if "://" in value or value.startswith(("/", "./", "~/")) or (" " in value and not strong_name):
        return None
    severity: Severity = "medium" if wordy else "high"
    snippet = f"{mask(name)} = {MASK}"
    return Finding(path, line, severity, RULE, "Hard-coded secret", _ADVICE, snippet, accepted, "assignment")


def is_env_file(path: str) -> bool:
    return any(part.casefold().startswith(".env") for part in PurePosixPath(path).parts)


def _candidates(text: str, bare: bool) -> tuple[set[int], set[int]]:
    """The lines that may hold a token, and those that may give a secret a name. The detectors are too slow for all."""
    content = text.encode()
    lower = content.lower()
    runs = _LONG_RUN.finditer(content.translate(_RUN_BYTES))
    shaped = [run.start() for run in runs if _RANDOM.search(content, run.start(), run.end())]
    shaped += [hint.start() for pattern in _SHAPE_HINTS for hint in pattern.finditer(lower)]
    name_patterns = _NAMES if bare else _NAMES_WITH_QUOTES
    named = [name.start() for pattern in name_patterns for name in pattern.finditer(lower)]
    return _line_indexes(content, shaped), _line_indexes(content, named)


def _line_indexes(content: bytes, offsets: list[int]) -> set[int]:
    indexes, index, previous = set(), 0, 0
    for offset in sorted(offsets):
        index += content.count(b"\n", previous, offset)
        indexes.add(index)
        previous = offset
    return indexes


def _by_shape(path: str, lines: list[str], index: int) -> Finding | None:
    for kind, value in _shapes(lines[index]):
        if kind == PrivateKeyDetector.secret_type:
            # Code that reads keys has the header too, with no key after it.
            if _KEY_BODY.search("".join(lines[index : index + 6])):
                return Finding(path, index + 1, "high", RULE, kind, _ADVICE, form="private_key")
            continue
        if _is_placeholder(value):
            continue
        # A key's id has a fixed length. In a longer run, such as base64, its letters come up by chance.
        if kind == AWSKeyDetector.secret_type and not re.search(rf"{re.escape(value)}(?![A-Za-z0-9])", lines[index]):
            continue
        if kind == BasicAuthDetector.secret_type:
            return Finding(path, index + 1, "high", RULE, "Password in a URL", _ADVICE, form="url")
        return Finding(path, index + 1, "high", RULE, kind, _ADVICE, form="token")
    return None


def _shapes(line: str) -> Iterator[tuple[str, str]]:
    # Some patterns take quadratic time, so a minified line goes in overlapping pieces.
    for start in range(0, len(line), _LONGEST_LINE):
        piece = line[start : start + _LONGEST_LINE + 200]
        for detector in _DETECTORS:
            yield from ((detector.secret_type, value) for value in detector.analyze_string(piece))
        yield from (("API token", match[0]) for match in _NEWER_TOKENS.finditer(piece))


def _is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.search(value)) or heuristic.is_not_alphanumeric_string(re.sub(r"\d", "a", value))


def _letters(text: str) -> str:
    return re.sub(r"[^a-z]", "", text.rpartition(".")[2].lower())
