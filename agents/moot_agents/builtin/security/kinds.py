"""The kinds of flaw that a request can ask about, and the rules that look for each."""

import re
from dataclasses import dataclass

from moot_agents.builtin.security.credentials import RULE


@dataclass(frozen=True)
class Kind:
    """With no `rules`, nothing here can find it, and "none found" would mislead."""

    name: str
    words: str
    rules: str = ""


_INJECTION = r"(?:^|\b(?:any|for|to|of|about|there|or|and) )injections?"
_KINDS = [
    Kind("SQL injection", rf"sqli?|{_INJECTION}", "S608 S610 S611"),
    Kind(
        "Unsafe shell commands",
        rf"shell\w*|subprocess\w*|os\.system|command (?:injection|execution)s?|{_INJECTION}",
        "S601 S602 S604 S605 S609",
    ),
    Kind("Text run as code", rf"eval|exec|rce|code (?:injection|execution)s?|{_INJECTION}", "S102 S307"),
    Kind("Unsafe unpickling or deserialising", r"(?:un)?pickl\w+|deseriali\w+|yaml\.load", "S301 S302 S506 pickle"),
    Kind(
        "Hard-coded secrets",
        r"secrets?|hard.?cod\w+|(?:api|private|access|aws) keys?"
        r"|(?:commit|leak|expos)\w* (?:\w+ )?(?:password|credential|token|key)s?"
        r"|(?:password|credential|token|key)s (?:in|commit\w+|leak\w+|expos\w+)",
        RULE,
    ),
    Kind("Weak or unchecked TLS", r"tls|ssl|cert(?:ificate)?s?", "S323 S501 S502 S503 S504"),
    Kind("Weak hashes", r"hash(?:es|ing|ed)?|md5|sha-?1|crypto\w*", "S303 S324"),
    Kind("Weak ciphers or keys", r"ciphers?|encrypt\w*|crypto\w*", "S304 S305 S505"),
    Kind("Predictable random numbers", r"random\w*", "S311"),
    Kind("Unescaped HTML", r"xss|cross.site scripting|html injection", "S308 S701 S702 S704"),
    Kind("Unsafe XML parsing", r"xml|xxe", "S313 S314 S315 S316 S317 S318 S319"),
    Kind("Unsafe temporary files", r"te?mp(?:orary)? ?files?", "S108 S306"),
    Kind("Loose file permissions", r"chmod|file permissions?", "S103"),
    Kind("Path traversal", r"traversal"),
    Kind("Request forgery", r"[cxs]srf|request forgery"),
    Kind("Open redirects", r"open redirects?"),
    Kind("Prompt, template, header or log injection", r"(?:prompt|template|header|log) injections?"),
    Kind("Races and timing attacks", r"race conditions?|timing attacks?"),
    Kind("Known flaws in dependencies", r"cves?|dependenc(?:y|ies)"),
]


def kinds_in(request: str) -> list[Kind]:
    """A word in a path, such as `app/secrets.py`, names no kind."""
    return [kind for kind in _KINDS if re.search(rf"(?i)(?<![\w/.])(?:{kind.words})(?![\w/]|\.\w)", request)]
