"""The kinds of flaw that a request can ask about, and the rules that look for each."""

import re
from dataclasses import dataclass

from moot_agents.builtin.security.credentials import RULE
from moot_agents.builtin.security.structural import RULES
from moot_agents.builtin.security.structural.rule import Flaw


@dataclass(frozen=True)
class Kind:
    """`python` names Python's rules, and `flaw` other languages'. With no rule, "none found" would mislead."""

    name: str
    words: str
    python: str = ""
    flaw: Flaw | None = None

    def rules_for(self, language: str) -> set[str]:
        if language == "Python":
            return set(self.python.split())
        return {rule.name for rule in RULES.get(language, ()) if rule.flaw == self.flaw}

    @property
    def rules(self) -> set[str]:
        return {rule for language in ("Python", *RULES) for rule in self.rules_for(language)}


_INJECTION = r"(?:^|\b(?:any|for|to|of|about|there|or|and) )injections?"
_KINDS = [
    Kind("SQL injection", rf"sqli?|{_INJECTION}", "S608 S610 S611", "sql"),
    Kind(
        "Unsafe shell commands",
        rf"shell\w*|subprocess\w*|os\.system|command (?:injection|execution)s?|{_INJECTION}",
        "S601 S602 S604 S605 S609",
        "command",
    ),
    Kind("Text run as code", rf"eval|exec|rce|code (?:injection|execution)s?|{_INJECTION}", "S102 S307", "eval"),
    Kind(
        "Unsafe unpickling or deserialising",
        r"(?:un)?pickl\w+|deseriali\w+|yaml\.load",
        "S301 S302 S506 pickle",
        "deserialise",
    ),
    Kind(
        "Hard-coded secrets",
        r"secrets?|hard.?cod\w+|(?:api|private|access|aws) keys?"
        r"|(?:commit|leak|expos)\w* (?:\w+ )?(?:password|credential|token|key)s?"
        r"|(?:password|credential|token|key)s (?:in|commit\w+|leak\w+|expos\w+)",
        RULE,
    ),
    Kind("Weak or unchecked TLS", r"tls|ssl|cert(?:ificate)?s?", "S323 S501 S502 S503 S504", "tls"),
    Kind("Unchecked JWTs", r"jwts?|json web tokens?", "jwt", "jwt"),
    Kind("Weak hashes", r"hash(?:es|ing|ed)?|md5|sha-?1|crypto\w*", "S303 S324", "hash"),
    Kind("Weak ciphers or keys", r"ciphers?|encrypt\w*|crypto\w*", "S304 S305 S505"),
    Kind("Predictable random numbers", r"random\w*", "S311", "random"),
    Kind("Unescaped HTML", r"xss|cross.site scripting|html injection|innerhtml", "S308 S701 S702 S704", "html"),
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
