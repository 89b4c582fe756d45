"""Hides secret values in text that an agent quotes from the workspace."""

import re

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
_NAME = rf"{SECRET_NAME}[\w-]{{0,40}}+"
_QUOTED = r"""[bru]{0,2}(?P<quote>\"\"\"|'''|["'`])(?P<value>(?!\)? \+ )(?:\\.|(?!(?P=quote))[^\\\n])++)"""
_PATTERNS = [
    re.compile(rf"(?<![A-Za-z0-9])(?P<value>{'|'.join(TOKEN_SHAPES)})"),
    re.compile(r"hooks\.slack\.com/services/(?P<value>[\w/]+)"),
    re.compile(r"://[^\s:/@\"']{0,200}:(?P<value>[^\s/\"']{1,200})@"),
    re.compile(r"\b(?:Bearer|Basic) (?P<value>(?=[\w.~+/-]{0,80}[\d=])[\w.~+/=-]{16,})"),
    # password = "x", "password": "x", password: str = "x", password == "x", :password => "x"
    re.compile(rf"""(?i){_NAME}["'\]]{{0,2}} *(?:: *[\w\[\]|. ]{{1,40}}=|[:!=]={{0,2}}>?)[ \t]*{_QUOTED}"""),
    # getenv("PASSWORD", "x")
    re.compile(rf"""(?i)(?:env|get|setdefault)\(["'][\w-]{{0,40}}?{_NAME}["'], *(?:default=)?{_QUOTED}"""),
    # auth=("user", "x"), login("user", "x"), and a command's --password x
    re.compile(rf"""(?i)(?:auth *= *|(?:basic|digest)auth|login)\((?:"[^"\n]*"|'[^'\n]*'|\w+), *{_QUOTED}"""),
    re.compile(r"""(?:--(?:password|token|api-key)[= ]|\bmysql\w* [^\n]{0,80}? -p)(?P<value>[^\s"'`${%<-][^\s"'`]*)"""),
    # Unquoted, as in a shell script, a query string or a connection string.
    re.compile(rf"(?=[A-Z_]+=)(?i:{_NAME})=(?P<value>[^\s\"'`$({{=][^\s\"'`(\[]*+)(?![(\[])"),
    re.compile(rf"(?i)[?&;][\w-]{{0,40}}?{_NAME}=(?P<value>[^\s\"'`&;${{%]+)"),
    # Unquoted, as in YAML or INI. Only a digit or a symbol tells such a value from a variable or a type.
    re.compile(rf"(?im){_NAME} *[:=] *(?P<value>(?=[\w-]*[\d!@#%^&*+/])[\w!@#%^&*+/=-]{{6,}}+)[ \t\r]*(?:$|#)"),
    # A key's body. A snippet may begin or end inside one, so a bare line of base64 counts too.
    re.compile(r"PRIVATE KEY(?: BLOCK)?-----(?:\\[rn]| )*(?P<value>[A-Za-z0-9+/=\\ ]{16,})"),
    re.compile(r"""(?m)^[ \t"']*(?P<value>(?=.*[a-z])(?=.*[A-Z])[A-Za-z0-9+/]{60,76}={0,2})[\\n"'+, \r]*$"""),
    re.compile(r"""(?m)^[ \t"']*(?P<value>[A-Za-z0-9+/=]+)[\\n"'+, \r]*\n[ \t"']*-----END [A-Z ]*PRIVATE KEY"""),
]


def mask(text: str) -> str:
    """The text with anything that looks like a secret's value replaced by `****`. Lines keep their numbers."""
    for pattern in _PATTERNS:
        text = pattern.sub(_hide, text)
    return text


def _hide(match: re.Match[str]) -> str:
    start, end = match.span("value")
    return match.string[match.start() : start] + MASK + match.string[end : match.end()]
