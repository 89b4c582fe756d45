"""Works out which files a request is about, from its words, the files' paths and what they do."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path

from moot_agents.builtin.roles import role_of
from moot_agents.builtin.security.kinds import kinds_in
from moot_agents.builtin.security.languages import language_name

# Words that say what to look for, or nothing at all, and so never say where.
_GENERAL_WORDS = """
a about across all also an and any anything anywhere app application are as at audit bad be before by can check code
codebase could credential critical current dangerous do does entire error everything everywhere exploit explain exposed
file find fix flaw folder for from full give hard hardcoded coded has have here high hole how i if in injection insecure
into is issue it its key leak leaked list look main me module my new no not of on or other our overall owasp package
part password please problem project python repo repository report review risk run safe scan secret secure security see
should show so some source sql src system tell that the their them there these thing this those to token top unsafe up
us use used using vulnerability vulnerable vuln was we weak weakness what where whether which whole why with work
workspace worst would xss you your directory service component layer logic handler handling flow command shell
production total general detail depth existing
"""
_TOPICS = (
    "auth authn authz authentication authenticate authenticator authorization authorisation authorize oauth oidc "
    "openid login logout signin signup sso saml jwt session password passwd credential passport totp mfa webauthn",
    "db database sql query orm dao migration",
    "payment pay billing checkout invoice stripe",
    "config configuration setting conf env",
    "api endpoint route router controller",
    "crypto cryptography encryption encrypt cipher tls ssl",
)
_PART = r"module|package|folder|directory|service|component|layer|subsystem|code|logic|flow|handlers?|endpoints?"
_NAMED_PART = re.compile(
    rf"\b(\w+) (?:{_PART})\b|\b(?:in|of|under|inside|within|scan|check|audit|review) (?:(?:the|our|my) )?(\w+)$"
    r"|\bis (?:the |our |my )?(\w+) (?:secure|safe|vulnerable)\b|^(\w+)$"
)
# These name a part wherever they stand. Most words do not: "any weak hashes?" is not about hashes.py.
_ALWAYS_A_PART = re.compile(r"\b(?:o?auth[nz]?|authentication|authori[sz]ation|login|signin|payments?|billing)\b")
# Sign-in code often lives under a name such as `users` or `accounts`. It is known by what it defines, calls or imports.
_SIGNS_IN = re.compile(
    r"(?:log_?in|sign_?in|authenticate|(?:check|verify|validate|compare|hash)_?password|basic_?auth)(?<!blogin)"
    r"(?:_?(?:user|handler|request))?(?: ?\(| = (?:async|function|\())"
    r"|bcrypt|argon2|scrypt|jsonwebtoken|golang-jwt|import jwt|express-session|springframework\.security\.(?:con|cry)"
    r"|implements userdetails"
)
# Each match of that pattern holds one of these, which are far quicker to look for.
_SIGN_IN_CLUES = (
    *("login", "log_in", "signin", "sign_in", "auth", "password"),
    *("crypt", "argon2", "jsonwebtoken", "jwt", "express-session", "springframework", "userdetails"),
)


@dataclass(frozen=True)
class Scope:
    """`matched` and `missing` are the parts that the request names. With none matched, `paths` is everything."""

    paths: list[str]
    matched: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    attached: bool = False


def choose(request: str, paths: list[str], root: Path, read: Callable[[str], str | None]) -> Scope:
    """Goes by the paths in the request, and by words marked as a part, as in "the X module" or "check X"."""
    request = request.replace(f"{root}/", "./").replace("\\", "/")
    spaced = [path for path in paths if " " in path and path in request]
    for path in spaced:
        request = request.replace(path, " ")
    tokens = [re.sub(r"(?::\d+)*[.:!?]*$", "", token) for token in re.findall(r"[^\s,;'\"`()]+", request)]
    typed = [token for token in tokens if re.search(r"\w/|/\w|\.[A-Za-z]\w+$|\w\.[ch]$", token) and token != "and/or"]
    found = {path: [path] for path in spaced} | {token: _under(token, paths) for token in typed}
    prose = " ".join(token for token in tokens if token not in typed).lower()
    prose = re.sub(r"\b(sign|log)-(in|up|out)\b", r"\1\2", prose)
    marked = ["".join(groups) for groups in _NAMED_PART.findall(prose)]
    parts = [word for word in marked if _names_a_part(word, prose)]
    if not re.search(r"\b(?:anywhere|everywhere|whole|entire)\b", prose):
        parts += _ALWAYS_A_PART.findall(prose)
    # Beside a path, another word adds a part only after "and": "the login code in app.py" means that one file.
    if not any(found.values()) or " and " in f" {prose} ":
        found |= {word: _about(word, paths, read) for word in dict.fromkeys(parts)}
    chosen = sorted({path for files in found.values() for path in files})
    return Scope(chosen or paths, [name for name in found if found[name]], [name for name in found if not found[name]])


def _names_a_part(word: str, prose: str) -> bool:
    """The request "check for use of pickle" names a flaw, and "the crypto module" a part."""
    is_flaw = bool(kinds_in(word))
    if _is_specific(word) and not is_flaw:
        return True
    if not is_flaw and not word.startswith(("pass", "token")):
        return False
    return bool(re.search(rf"\b{word} (?:{_PART})", prose))


def _under(typed: str, paths: list[str]) -> list[str]:
    """The files that a path, a path's ending, a glob or a dotted module name stands for."""
    name = typed.removeprefix("./").strip("/")
    exact = [path for path in paths if f"{path}/".startswith(f"{name}/")]
    if exact:
        return exact
    if "*" in name:
        return [path for path in paths if fnmatchcase(path, name) or fnmatchcase(path, f"*/{name}")]
    endings = [f"/{name}/"]
    if ".." not in name and name[0] != ".":
        module = name.replace(".", "/")
        endings += [f"/{module}/", f"/{module}.py/"]
    return [path for path in paths if any(ending.lower() in f"/{path.lower()}/" for ending in endings)]


def _about(word: str, paths: list[str], read: Callable[[str], str | None]) -> list[str]:
    wanted = _topic(word) | {_stem(word)}
    is_auth = "auth" in wanted
    return [path for path in paths if wanted & _path_words(path) or (is_auth and _signs_in(path, read))]


def _signs_in(path: str, read: Callable[[str], str | None]) -> bool:
    if not language_name(path) or role_of(path) != "source":
        return False
    text = read(path) or ""
    lowered = text.lower()
    if not any(clue in lowered for clue in _SIGN_IN_CLUES):
        return False
    return bool(_SIGNS_IN.search(lowered)) and role_of(path, text) == "source"


@lru_cache(maxsize=100_000)
def _path_words(path: str) -> frozenset[str]:
    bare = re.sub(r"(?<=[^/])\.\w+$", "", path)
    pieces = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", bare)) + re.findall(r"\w+", bare)
    words = {_stem(piece.lower()) for piece in pieces}
    # Run together, as in `authlib` and `basicauth`; an author has nothing to do with it.
    return frozenset(words | {"auth" for word in words if re.search(r"^auth(?!or)|auth$", word)})


def _topic(word: str) -> frozenset[str]:
    return next((topic for topic in _TOPIC_STEMS if _stem(word) in topic), frozenset())


def _is_specific(word: str) -> bool:
    return len(word) > 1 and _stem(word) not in _GENERAL


def _stem(word: str) -> str:
    if word.endswith("ies"):
        return word[:-3] + "y"
    if len(word) > 3:
        return word.removesuffix("s")
    return word


_GENERAL = frozenset(map(_stem, _GENERAL_WORDS.split()))
_TOPIC_STEMS = [frozenset(map(_stem, topic.split())) for topic in _TOPICS]
