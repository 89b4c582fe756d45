"""Hides secret values in text that an agent quotes from the workspace, and leaves the rest as it is."""

import re
import string
from collections.abc import Iterator

from moot_agents.workspace.secret_names import certainty, is_secret, is_secret_cell

Span = tuple[int, int]

MASK = "****"

SECRET_NAME = (
    r"(?:pass(?:word|wd|phrase)|(?<![a-z])(?:pass|pwd)(?![a-z])|secret|token(?!iz|s)|credential"
    r"|(?:api|access|auth|private|signing|encryption|account|client|license|master|service|session|app)[_-]?key)"
)
TOKEN_SHAPES = (
    r"(?:A3T[A-Z0-9]|ABIA|ACCA|AKIA|ASIA)[0-9A-Z]{16}",
    r"(?:gh[pousr]|github_pat|npm|hf|whsec|[rs]k_(?:live|test))_(?=\w{0,80}[0-9A-Z])\w{20,}",
    r"(?:gl(?:pat|dt|ft|soat|rt|cbt|imt|ptt|agent|oas)|sk|pypi|sq0csp)-(?=[\w-]{0,80}[0-9A-Z])[\w-]{20,}",
    r"xox[abposr]-[\w-]{10,}",
    r"AIza[\w-]{35}",
    r"SG\.[\w-]{22}\.[\w-]{43}",
    r"eyJ[\w=-]{8,}\.[\w=-]{8,}(?:\.[\w+/=-]*)?",
    r"[MNO][\w-]{23,25}\.[\w-]{6}\.[\w-]{27,}",
    r"\d{8,10}:[\w-]{35}",
    r"[0-9a-f]{32}-us\d{1,2}",
    r"SK[0-9a-f]{32}",
)

# Each pattern's group `value` is what gets hidden. Repeats are bounded or anchored, so a minified line stays cheap.
_QUOTED = r"""[bru@]{0,2}(?P<quote>\\?["'`])(?P<value>(?:(?!(?P=quote))(?:\\.|[^\\\n])){1,4000}+)(?P=quote)"""
_SCHEMES = "token|bearer|basic|(?:api-?)?key|bot|oauth|jwt|ssws|splunk|negotiate|ntlm"
_BY_SHAPE = [
    re.compile(rf"(?<![A-Za-z0-9])(?P<value>{'|'.join(TOKEN_SHAPES)})"),
    re.compile(r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/(?P<value>[\w/-]{20,})"),
    re.compile(r"(?:Bearer|Basic) (?P<value>(?=[\w.~+/-]{0,80}[\d=])[\w.~+/=-]{16,})"),
    re.compile(r"AGE-SECRET-KEY-(?P<value>\w{20,})"),
    re.compile(r"PRIVATE KEY(?: BLOCK)?-----(?:\\[rn]| )*(?P<value>[A-Za-z0-9+/=\\ ]{16,})"),
    # "-----BEGIN" and a private key's label, in base64.
    re.compile(r"(?P<value>LS0tLS1CRUdJTi(?:BSU0EgUFJJ|BQUklW|BFQyBQUkl|BPUEVOU1NI)[\w+/=]+)"),
]
# These places hold a password, unless it is a placeholder.
_BY_PLACE = [
    re.compile(r"://[^\s:/@\"']{0,200}:(?P<value>[^\s/\"']{1,200})@"),
    # A token in the place of a URL's user. People's names have their digits at the end.
    re.compile(r"https?://(?P<value>(?=[\w-]{0,200}\d[A-Za-z])[\w-]{8,200})(?::|:x-oauth-basic)?@"),
    re.compile(r""":(?<=\w:)(?!//)(?P<value>[^\s"'`]{1,200}?)@(?:(?:tcp[46]?|unix)\(|/\w+["'?])"""),
    re.compile(
        rf"""(?i)authorization\\?["']?\]? *[:=,]>? *\\?["'`]?(?:{_SCHEMES}) +(?:token=)?"""
        r"""(?P<value>(?=[\w.~+/-]{0,80}[\d"'])[\w.~+/=-]{6,})"""
    ),
    re.compile(rf"""(?i)(?:auth *= *|(?:basic|digest)auth|login)\((?:"[^"\n]*"|'[^'\n]*'|\w+), *{_QUOTED}"""),
    re.compile(rf"(?:IDENTIFIED BY|identified by|PASSWORD|with password) +(?='){_QUOTED}"),
    re.compile(r"""(?:mysql\w* [^\n]{0,80}? -p|curl [^\n]{0,200}?(?:-u|--user) ["']?[\w.@-]+:)(?P<value>[^\s"'`]+)"""),
    re.compile(r"login[ \t]+\S+\s+password[ \t]+(?P<value>\S+)(?=[ \t]*(?:\n|\Z|machine|account))"),
    re.compile(r"(?m)^[\w.*-]+:(?:\d{4,5}|\*):[A-Za-z_*][\w*-]*:[\w.@*-]+:(?P<value>\S+)$"),
]
_KEY_BLOCK = re.compile(r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY.*\n((?:(?!.*-----).*\n?){1,120}+)")
_KEY_LINE = re.compile(r"""(?m)^[ \t"'#>+-]*+(?P<value>[A-Za-z0-9+/=]+)(?:\\[rn]|["'+,; \r\\])*$""")
_KUBERNETES_SECRET = re.compile(r"(?m)^kind: *Secret *$")
_KUBERNETES_DATA = re.compile(r"(?m)^(?:data|stringData): *\n((?:[ \t].*\n?)+)")
_ENTRY = re.compile(r"(?m)^[ \t]+(?:[\w.-]+: +|(?![\w.-]+:))(?P<value>[^\s|>#].*)")

_HINT = re.compile(r"(?i)(?:pass|pwd|secret|token|key|credential|auth)[\w-]{0,60}+")
_NAME_LETTERS = string.ascii_letters + string.digits + "_.-"
_ASSIGNMENT = r"""(?:\\?["'])?\]?[ \t]*(?:: *[\w\[\]|.&' ]{1,40}=|[:!=]={0,2}>?|(?:\?\??|\|\|)=)"""
# What may follow a name, in any file.
_LITERALS = [
    # password = "x", "password": "x", password: str = "x", password == "x", :password => "x"
    re.compile(rf"{_ASSIGNMENT}(?:[ \t]*|(?<==)\s*(?:\(\s*)?){_QUOTED}"),
    re.compile(rf"""{_ASSIGNMENT}[ \t]*[bru]?(\"\"\"|\'\'\')(?P<value>(?s:.){{1,8000}}?)\1"""),
    # <add key="password" value="x">, {"name": "PASSWORD", "value": "x"}, env.PASSWORD || "x"
    re.compile(rf"""(?:["'],?\s+"?[Vv]alue"? *[:=]|(?:["']?[\])])? (?:\|\||\?\?|or)) *{_QUOTED}"""),
    re.compile(r">(?P<value>[^<>\n]{1,500})</"),
    re.compile(r":-(?P<value>[^\s}]+)\}"),
]
# What may follow a name, given what comes before it.
_IN_CONTEXT = [
    (
        re.compile(r"""(?i)(?:env|get|set\w*|define|put|property|fetch)\(["']\Z"""),
        rf"""["'], *(?:default=)?{_QUOTED}""",
    ),
    (re.compile(r"""\bname: *["']?\Z"""), r"""["']?[ \t]*\n[ \t]*value: *["']?(?P<value>[^\s"']+)"""),
    (re.compile(r"[?&;]\Z"), r"""=(?P<value>[^\s"'`&;)]+)"""),
    (re.compile(r"(?:ENV|#define) \Z"), r""" +"?(?P<value>[^\s"]+)"""),
]
_SETTER = re.compile(
    r"(?i)(?:^|\.)(?:set|with)\w+$|\.(?:password|passphrase|client_?secret|(?:api|secret)_?key|\w+token)$"
)
_ARGUMENT = re.compile(rf"\(\s*{_QUOTED}(?=\s*[).])")
_AFTER_OPTION = re.compile(r"""(?:=| (?=\S*\d))["']?(?P<value>[^\s"'`-][^\s"'`]*)""")
_AS_IN_A_SHELL = re.compile(r"""=(?P<value>[^\s"'`=][^\s"'`(\[]*+)(?![(\[])""")
# Not a format's field, an SQL parameter or an attribute, which is what such a string mostly holds.
_IN_A_STRING = re.compile(
    r"""=(?![{%$:@?<#\\=]|[A-Za-z_]+\.[A-Za-z_])"""
    r"""(?P<value>[^\s"'`(\[]*[^\s"'`(\[,.;)\\])(?=[,.;)]*(?:[\s"'`]|\Z))"""
)
_AFTER_A_PAIR = re.compile(r"\b(?:host|port|user|dbname)=[\w.-]+ +\Z")
_COMMENT = re.compile(r"(?:^|\s)(?:#|//|--|/\*)|^\s*\* ")
_AS_IN_MAKE = re.compile(r"""[ \t]*(?P<operator>[?+]|:{0,3})=[ \t]*(?P<value>[^\s"'#=]\S*+(?:[ \t]++[^\s#]\S*+)*+)""")
_OPEN_BRACES = re.compile(r"""[{\[](?:.*,)? *["']?\Z""")
_IN_BRACES = re.compile(r"""["']?: +(?P<value>[^\s"'{\[,}\]*][^\n,}\]]*)""")
_TO_LINE_END = re.compile(r"""["']?[ \t]*[:=][ \t]*(?P<value>[^\s"'`|>\[{#=]\S*+(?:[ \t]++[^\s#]\S*+)*+)""")
_BLOCK = re.compile(r": *[|>][-+]? *\n(?P<value>( +).*(?:\n\2.*)*)")
_AFTER_SPACE = re.compile(r"""[ \t]+"?(?P<value>[^\s"=:;]+)"?;?[ \t]*(?:\n|\Z)""")
_IN_PROSE = re.compile(r"""[*`"']{0,2}(?: *[:=]| is)[* ]*`?(?P<value>[\w!@#$%^&*+/=.~-]{4,}+)(?![(\[])""")

_CODE = re.compile(
    r"(?i)\.(?:py[iw]?|[cm]?[jt]sx?|go|rs|java|kts?|scala|rb|php|cs|swift|dart|[ch](?:pp)?|cc|lua|exs?|vue|sql|tf|proto)$"
)
_SETTINGS = re.compile(r"(?i)\.(?:ya?ml|ini|cfg|conf|cnf|properties|env)(?:\.\w+)?$|(?:^|/)\.(?:env[^/]*|\w+rc)$")
_MAKEFILE = re.compile(r"(?i)(?:makefile(?:\.\w+)?|\.mk|\.make?)$")
MANIFEST = re.compile(r"(?:^|/)(?:package(?:-lock)?\.json|composer\.json|Cargo\.toml|pyproject\.toml|Pipfile)$")
_RELEASE = re.compile(r"\d{1,2}|latest|next|(?:npm|workspace|catalog|file|link|github):.*")
_DELIMITED = re.compile(r"(?i)\.(?:csv|tsv)$")
_MARKDOWN_TABLE = re.compile(r"(?m)^\|.*\n\|[-:| ]+\n(?:\|.*\n?)+")


def mask(text: str, path: str = "") -> str:
    """The text with each secret's value replaced by `****`. Lines keep their numbers.

    `path` says what kind of text it is: after `password =`, a bare word is a value in settings, and a variable in code.
    """
    pieces, at = [], 0
    for start, end in sorted(_spans(text, path)):
        if start >= at:
            pieces += [text[at:start], MASK]
        at = max(at, end)
    return "".join([*pieces, text[at:]])


def secrets_in(text: str, path: str = "") -> set[str]:
    return {text[start:end] for start, end in _spans(text, path)}


def _spans(text: str, path: str) -> Iterator[Span]:
    """Each lies within one line."""
    text = re.sub(r"\r(?!\n)", "\n", text)
    line = re.compile(r"\S(?:.*\S)?")
    for start, end in (*_by_shape(text), *_by_name(text, path), *_in_tables(text, path)):
        yield from (part.span() for part in line.finditer(text, start, end))


def _by_shape(text: str) -> Iterator[Span]:
    for pattern in _BY_SHAPE:
        yield from (match.span("value") for match in pattern.finditer(text))
    for pattern in _BY_PLACE:
        yield from (match.span("value") for match in pattern.finditer(text) if is_secret("password", match["value"]))
    for block in _KEY_BLOCK.finditer(text):
        lines = list(_KEY_LINE.finditer(text, *block.span(1)))
        # Code that reads keys has the header too, with no key after it.
        if any(len(line["value"]) >= 16 for line in lines):
            yield from (line.span("value") for line in lines)
    for data in _KUBERNETES_DATA.finditer(text):
        start = text.rfind("\n---", 0, data.start()) + 1
        end = text.find("\n---", data.start())
        if end < 0:
            end = len(text)
        if _KUBERNETES_SECRET.search(text, start, end):
            entries = _ENTRY.finditer(text, *data.span(1))
            yield from (entry.span("value") for entry in entries if is_secret("password", entry["value"]))


def _by_name(text: str, path: str) -> Iterator[Span]:
    for hint in _HINT.finditer(text):
        near = text[max(0, hint.start() - 80) : hint.start()].rpartition("\n")[2]
        before = near.rstrip(_NAME_LETTERS)
        name = near[len(before) :] + hint[0]
        if not certainty(name) or before.endswith(('? "', "? '")):
            continue
        match = _literal(text, hint.end(), name, before) or _bare(text, hint.end(), name, before, path)
        if not match or (MANIFEST.search(path) and _RELEASE.fullmatch(match["value"])):
            continue
        if is_secret(name, match["value"].strip()):
            yield match.span("value")


def _literal(text: str, at: int, name: str, before: str) -> re.Match[str] | None:
    patterns = [re.compile(after) for context, after in _IN_CONTEXT if context.search(before)]
    if _SETTER.search(name):
        patterns.append(_ARGUMENT)
    for pattern in (*patterns, *_LITERALS):
        match = pattern.match(text, at)
        if match and not _is_between_strings(match, before):
            return match
    return None


def _is_between_strings(match: re.Match[str], before: str) -> bool:
    """As in `input("Password: "), input("Name: ")`, where the quote after the name closes a string."""
    quote = match.groupdict().get("quote")
    if not quote:
        return False
    opened = (before + match.string[match.start() : match.start("quote")]).count(quote) % 2
    return bool(opened) and match["value"].startswith((" ", ")", ",", "+", ".", "]", ";"))


def _bare(text: str, at: int, name: str, before: str, path: str) -> re.Match[str] | None:
    """A value with no quotes."""
    if name.startswith("--"):
        return _AFTER_OPTION.match(text, at)
    if _CODE.search(path):
        return _in_code(text, at, name)
    assigned = _AS_IN_MAKE.match(text, at)
    starts_statement = before.strip(" #") in ("", "export", "override")
    if assigned and starts_statement and (_MAKEFILE.search(path) or (assigned["operator"] and name.isupper())):
        return assigned
    if _MAKEFILE.search(path) and not before:
        return None  # A target, such as `secret: build`.
    starts_line = not before.strip(" \t-#;\"'\ufeff")
    if _SETTINGS.search(path) and starts_line:
        value = _BLOCK.match(text, at) or _TO_LINE_END.match(text, at)
        if not value and path.endswith(".conf") and "#" not in before:
            return _AFTER_SPACE.match(text, at)
        return value
    if _SETTINGS.search(path) and _OPEN_BRACES.search(before) and text.startswith((":", '":', "':"), at):
        return _IN_BRACES.match(text, at)
    if name.isupper() and text.startswith("=", at):
        return _AS_IN_A_SHELL.match(text, at)
    return _in_prose(text, at, starts_line)


def _in_code(text: str, at: int, name: str) -> re.Match[str] | None:
    """Outside strings and comments, a bare word is a variable."""
    before = text[max(0, at - 500) : at].rpartition("\n")[2].removesuffix(name)
    in_string = any(before.count(quote) % 2 for quote in "\"'`") or _AFTER_A_PAIR.search(before)
    if in_string and text.startswith("=", at):
        pattern = _AS_IN_A_SHELL if name.isupper() else _IN_A_STRING
        return pattern.match(text, at)
    if _COMMENT.search(before):
        return _in_prose(text, at, starts_line=not before.strip(" \t#/-*"))
    return None


def _in_prose(text: str, at: int, starts_line: bool) -> re.Match[str] | None:
    match = _IN_PROSE.match(text, at)
    if not match:
        return None
    # Only a digit, a symbol or a line of its own tells such a value from a variable or the next word of a sentence.
    value = match["value"]
    if re.search(r"[\d!@#%^&+]", value) and not re.fullmatch(r"\d{1,3}\W?|\d\*[A-Za-z]+|\w+\.[\w.]+", value):
        return match
    alone = starts_line and text[at] == ":" and text[match.end() : match.end() + 1] in ("", "\n")
    if alone and value.islower() and not certainty(value):
        return match
    return None


def _in_tables(text: str, path: str) -> Iterator[Span]:
    if _DELIMITED.search(path):
        yield from _in_columns(text, (0, len(text)), max(",;\t|", key=text[:2_000].count))
    for table in _MARKDOWN_TABLE.finditer(text):
        spans = _in_columns(text, table.span(), "|")
        yield from ((start, end) for start, end in spans if " " not in text[start:end].strip())


def _in_columns(text: str, within: Span, delimiter: str) -> Iterator[Span]:
    """The cells under a secret's name, or under `value` and beside one. `csv` does not say where a cell is."""
    cell = re.compile(rf' *+(?:"(?P<quoted>(?:[^"]|"")*+)" *+|(?P<bare>[^{delimiter}\n]*+))(?P<end>[{delimiter}\n]|\Z)')
    header: list[str] = []
    row: list[str] = []
    for match in cell.finditer(text, *within):
        group = "bare" if match["quoted"] is None else "quoted"
        name = header[len(row)] if len(row) < len(header) else ""
        if name.lower() == "value" and row:
            name = row[-1]
        if is_secret_cell(name, match[group].strip()):
            yield match.span(group)
        row.append(match[group].strip())
        if match["end"] != delimiter:
            # A title above the header has fewer cells.
            if sum(map(bool, row)) > sum(map(bool, header)) and not any(map(certainty, header[1:])):
                header = row
            row = []
