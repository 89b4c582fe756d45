"""Rules for Java."""

import re

from ast_grep_py import SgNode

from moot_agents.builtin.security.findings import Severity
from moot_agents.builtin.security.structural import nodes, rule
from moot_agents.builtin.security.structural.rule import Rule, Shape, always, argument, either, having
from moot_agents.builtin.security.structural.source import Source

_QUERIES = (
    r"execute(?:Query|Update|LargeUpdate)?|addBatch|prepare(?:Statement|Call)|create(?:Native|SQL)?Query"
    r"|query(?:For\w+)?|update|batchUpdate|rawQuery|execSQL"
)
_NO_SHELL = "Give `ProcessBuilder` a fixed program and each value as an argument of its own, with no shell."
_STRONG_HASH = "Use argon2, bcrypt or PBKDF2 for passwords, and SHA-256 otherwise."
_KEEP_TLS = "Keep the default checks; put your own CA in a trust store if needed."
_PLAIN_DATA = "Read other people's data as JSON into fixed types, or allow only known classes."


def _call(name: str, on: str = "") -> Shape:
    if on:
        return having("method_invocation", name=name, object=on)
    return having("method_invocation", name=name)


def _new(name: str) -> Shape:
    return having("object_creation_expression", type=rf"(?:.*\.)?(?:{name})")


def _receiver(node: SgNode, source: Source) -> str:
    """All that tells what a method is called on: its spelling, its declared type and what it was given."""
    owner = nodes.owner(node)
    if owner is None:
        return ""
    return " ".join([owner.text(), source.declared_type(owner), *map(nodes.text, source.value(owner).unknown)])


def _exec(node: SgNode, source: Source) -> Severity | None:
    if "Runtime" not in _receiver(node, source):
        return None
    first = nodes.arguments(node)[:1]
    if first and (first[0].kind() == "array_creation_expression" or "[]" in source.declared_type(first[0])):
        return rule.program(first, source)
    return argument("command")(node, source)


def _written(node: SgNode, source: Source) -> Severity | None:
    if not re.search(r"getWriter\(|getOutputStream\(|JspWriter", _receiver(node, source)):
        return None
    if re.search(r"text/plain|application/json", nodes.enclosing(node, nodes.FUNCTIONS).text()):
        return None
    return rule.if_from_request(source.value(*nodes.arguments(node)), source, "html")


def _returned(node: SgNode, source: Source) -> Severity | None:
    returned = nodes.children(node)
    return rule.page(returned, source) if returned else None


def _evaluated(node: SgNode, source: Source) -> Severity | None:
    is_engine = re.search(r"(?i)engine|groovy|expressionparser|mvel|ognl|interpreter", _receiver(node, source))
    return argument("eval")(node, source) if is_engine else None


def _random(node: SgNode, source: Source) -> Severity | None:
    receiver = _receiver(node, source)
    if re.search(r"(?i)secure", receiver) or not re.search(r"Random|^Math\b", receiver):
        return None
    return rule.weak_random(node, source)


def _trusts_all(node: SgNode, source: Source) -> Severity | None:
    body = [each.text() for each in nodes.children(node.field("body"))]
    if nodes.text(node.field("name")) == "verify":
        return "high" if "SSLSession" in node.text() and body == ["return true;"] else None
    return "high" if node.field("body") and body in ([], ["return;"]) else None


def _unsigned(node: SgNode, source: Source) -> Severity | None:
    """JJWT's `parse` takes a token with no signature, even when it has a key."""
    return "high" if re.search(r"Jwts\s*\.\s*parser|JwtParser", _receiver(node, source)) else None


def _decoded(node: SgNode, source: Source) -> Severity | None:
    return None if ".verify(" in source.text else "medium"


def _unfiltered(node: SgNode, source: Source) -> Severity | None:
    if re.search(r"setObjectInputFilter|allowTypes", source.text):
        return None
    return "high" if re.search(r"\b(?:ObjectInput(?:Stream)?|XMLDecoder|XStream)\b", _receiver(node, source)) else None


RULES = [
    Rule(
        "java-sql",
        "sql",
        "sql|query|statement|jdbc|execute",
        _call(_QUERIES),
        rule.sql_statement,
        "Use a `PreparedStatement` with `?` for each value.",
    ),
    Rule("java-exec", "command", "runtime", _call("exec"), _exec, _NO_SHELL),
    Rule(
        "java-process-builder",
        "command",
        "processbuilder",
        either(_new("ProcessBuilder"), _call("command")),
        lambda node, source: rule.program(nodes.arguments(node), source),
        _NO_SHELL,
    ),
    Rule(
        "java-response-html",
        "html",
        "getwriter|getoutputstream|jspwriter",
        _call("print(?:ln|f)?|write|append"),
        _written,
        "Render a template that escapes its values, or use `HtmlUtils.htmlEscape`.",
    ),
    Rule(
        "java-returned-html",
        "html",
        "@restcontroller|@responsebody",
        {"kind": "return_statement"},
        _returned,
        "Render a template that escapes its values, or use `HtmlUtils.htmlEscape`.",
    ),
    Rule(
        "java-eval",
        "eval",
        r"eval|parseexpression",
        _call("eval|evaluate|parseExpression"),
        _evaluated,
        "Keep the script or expression fixed, and pass the text to it as a variable.",
    ),
    Rule(
        "java-hash", "hash", "messagedigest", _call("getInstance", on=".*MessageDigest"), rule.named_hash, _STRONG_HASH
    ),
    Rule(
        "java-hash-function",
        "hash",
        "digestutils|hashing|passwordencoder",
        either(_call(r"(?:md[25]|sha1?)(?:Hex|Digest\w*)?", on="DigestUtils|Hashing"), _new("Md[45]PasswordEncoder")),
        rule.weak_hash,
        _STRONG_HASH,
    ),
    Rule(
        "java-plain-passwords",
        "hash",
        "nooppasswordencoder",
        _call("getInstance", on="NoOpPasswordEncoder"),
        always("high"),
        "Use `BCryptPasswordEncoder`.",
        problem="Passwords are stored unhashed",
    ),
    Rule("java-random", "random", "random", _call(r"next[A-Z]\w+|random\w*|ints"), _random, "Use `SecureRandom`."),
    Rule(
        "java-trust-all",
        "tls",
        "checkservertrusted|sslsession",
        having("method_declaration", name="checkServerTrusted|verify"),
        _trusts_all,
        _KEEP_TLS,
    ),
    Rule(
        "java-tls",
        "tls",
        "hostname_?verifier|trustall|insecuretrust",
        either(
            _new("NoopHostnameVerifier|AllowAllHostnameVerifier|TrustAllStrategy"),
            having("field_access", object="NoopHostnameVerifier|TrustAllStrategy|InsecureTrustManagerFactory"),
            having("field_access", field="ALLOW_ALL_HOSTNAME_VERIFIER"),
            having("method_invocation", name=r"\w*[hH]ostnameVerifier", arguments=r".*->\s*true\s*\)"),
        ),
        rule.switched_off,
        _KEEP_TLS,
    ),
    Rule(
        "java-jwt-parse",
        "jwt",
        "jwt",
        _call(r"parse|parse(?:Claims|Plaintext)Jwt|parseUnsecured\w+"),
        _unsigned,
        "Use `parseSignedClaims` or `parseClaimsJws`, which refuse a token with no signature.",
    ),
    Rule(
        "java-jwt-decode",
        "jwt",
        "jwt",
        _call("decode", on="JWT"),
        _decoded,
        "Decoding checks nothing. Use `JWT.require(algorithm).build().verify(token)`.",
    ),
    Rule(
        "java-deserialise",
        "deserialise",
        "objectinput|xmldecoder|xstream",
        _call("readObject|readUnshared|fromXML")
        | {"not": {"inside": having("method_declaration", name="readObject|readExternal") | {"stopBy": "end"}}},
        _unfiltered,
        _PLAIN_DATA,
    ),
    Rule(
        "java-default-typing", "deserialise", "defaulttyping", _call("enableDefaultTyping"), always("high"), _PLAIN_DATA
    ),
]
