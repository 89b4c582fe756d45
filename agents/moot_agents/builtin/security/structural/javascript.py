"""Rules for JavaScript and TypeScript, with or without JSX."""

import re

from ast_grep_py import SgNode

from moot_agents.builtin.security.findings import Severity
from moot_agents.builtin.security.structural import nodes, rule
from moot_agents.builtin.security.structural.rule import Rule, Shape, always, argument, call, either, having, method
from moot_agents.builtin.security.structural.source import Source

_QUERIES = r"query|execute|exec|raw|unsafe|run|all|get|each|prepare|any|one|many|none|\$(?:query|execute)RawUnsafe"
_CLAUSES = r"where|andWhere|orWhere|having|literal|(?:where|andWhere|orWhere|having|orderBy|join)Raw"
_SHELL_MODULES = r"child_process|shelljs"
_BIND = "Pass the values as query parameters."
_NO_SHELL = "Use `execFile` or `spawn` with a list of arguments, and no shell."
_ESCAPE = "Set `textContent`, or clean the markup with a sanitiser such as DOMPurify."
_PARSE = "Parse the text with `JSON.parse` or `Number`, or look it up in a table."


def _option(name: str, value: str) -> Shape:
    """`{name: value}` or `anything.name = value`."""
    return either(
        having("pair", key=rf"""["']?(?:{name})["']?""", value=value),
        having("assignment_expression", left=rf""".*[."'](?:{name})(?:["']\])?""", right=value),
    )


def _shell_command(node: SgNode, source: Source) -> Severity | None:
    """A regular expression and a database have an `exec` too."""
    owner = nodes.text(nodes.owner(node))
    severity = argument("command")(node, source)
    if not owner:
        return severity if severity == "high" or re.search(_SHELL_MODULES, source.text) else None
    is_imported = re.search(
        rf"\b{re.escape(owner)}\s+(?:from|= *require)\W+(?:node:)?(?:{_SHELL_MODULES})", source.text
    )
    return severity if is_imported or re.search(rf"{_SHELL_MODULES}|^childProcess$|^cp$", owner) else None


def _spawned(node: SgNode, source: Source) -> Severity | None:
    arguments = nodes.arguments(node)
    words = [each for each in arguments if each.kind() not in ("object", *nodes.FUNCTIONS)][:2]
    if any(re.search(r"""\bshell: *(?:true|["'])""", each.text()) for each in arguments if each.kind() == "object"):
        return rule.rate(source.value(*words), source, "command")
    return rule.program(words, source)


def _assigned_html(node: SgNode, source: Source) -> Severity | None:
    return rule.rate(source.value(nodes.field(node, "right", "value")), source, "html")


def _sent(node: SgNode, source: Source) -> Severity | None:
    """Express sends a string as HTML, and an object as JSON."""
    first = nodes.arguments(node)[:1]
    if not first or first[0].kind() in ("object", "array") or re.search(r"text/plain|\.type\(", node.text()):
        return None
    value = source.value(*first)
    is_text = first[0].kind() in ("binary_expression", "template_string") or re.search(
        r"\.(?:query|params)\.\w+$", first[0].text()
    )
    if nodes.called_name(node) == "send" and is_text:
        return rule.if_from_request(value, source, "html")
    return rule.page(first, source)


def _timer(node: SgNode, source: Source) -> Severity | None:
    first = nodes.arguments(node)[:1]
    is_text = first and first[0].kind() in ("binary_expression", "template_string")
    return argument("eval")(node, source) if is_text else None


def _where(node: SgNode, source: Source) -> Severity | None:
    value = source.value(node.field("value"))
    return rule.rate(value, source, "eval") if value.fixed else rule.if_from_request(value, source, "eval")


def _decoded(node: SgNode, source: Source) -> Severity | None:
    """A token is often decoded to choose the key with which it is then verified."""
    return None if re.search(r"\b(?:verify|jwtVerify)\(", source.text) else "medium"


RULES = [
    Rule(
        "js-sql",
        "sql",
        r"query|execute|raw|select |insert |update |delete |drop |create table",
        either(method(_QUERIES), call("query|execute")),
        rule.sql_statement,
        _BIND,
    ),
    Rule("js-sql-clause", "sql", r"(?:where|having|literal|raw)\(", method(_CLAUSES), rule.sql_fragment, _BIND),
    Rule(
        "js-exec",
        "command",
        "exec",
        call(r"(?:.*\.)?exec(?:Sync|Async|Promise)?"),
        _shell_command,
        _NO_SHELL,
    ),
    Rule(
        "js-spawn",
        "command",
        "spawn|execfile|execa",
        call(r"(?:.*\.)?(?:spawn|execFile|execa)(?:Sync)?"),
        _spawned,
        _NO_SHELL,
    ),
    Rule(
        "js-inner-html",
        "html",
        "erhtml|__html",
        either(
            having("assignment_expression", left=r".*\.(?:inner|outer)HTML"),
            having("augmented_assignment_expression", left=r".*\.(?:inner|outer)HTML"),
            having("pair", key="__html"),
        ),
        _assigned_html,
        _ESCAPE,
    ),
    Rule(
        "js-write-html",
        "html",
        r"adjacenthtml|document\.write|\.html\(|trusthtml",
        call(r"document\.write(?:ln)?|.*\.(?:insertAdjacentHTML|bypassSecurityTrustHtml)|(?:\$|jQuery).*\.html"),
        argument("html", -1),
        _ESCAPE,
    ),
    Rule(
        "js-response-html",
        "html",
        r"\.(?:send|write|end)\(",
        call(r"(?:res|resp|response)\b.*\.(?:send|write|end)"),
        _sent,
        "Render a template that escapes its values, or send JSON.",
    ),
    Rule("js-autoescape", "html", "autoescape", _option("autoescape", "false"), always("medium"), "Turn escaping on."),
    Rule(
        "js-eval",
        "eval",
        r"eval|runin|vm\.",
        either(
            call(r"(?:(?:window|global|globalThis)\.)?eval|\(0, *eval\)|(?:vm\.)?runIn(?:New|This)?Context"),
            having("new_expression", constructor=r"vm\.Script"),
        ),
        argument("eval"),
        _PARSE,
    ),
    Rule(
        "js-function",
        "eval",
        r"function\(",
        either(call("Function"), having("new_expression", constructor="(?:Async)?Function")),
        argument("eval", -1),
        _PARSE,
    ),
    Rule(
        "js-timer",
        "eval",
        "settimeout|setinterval",
        call(r"(?:window\.)?set(?:Timeout|Interval)"),
        _timer,
        "Pass a function.",
    ),
    Rule(
        "js-mongo-where",
        "eval",
        r"\$where",
        having("pair", key=r"""["']?\$where["']?"""),
        _where,
        "MongoDB runs `$where` as JavaScript. Use operators such as `$gt`.",
    ),
    Rule(
        "js-hash",
        "hash",
        r"createhash|subtle",
        call(r"(?:.*\.)?(?:createHash|subtle\.digest)"),
        rule.named_hash,
        "Use scrypt, argon2 or bcrypt for passwords, and SHA-256 otherwise.",
    ),
    Rule(
        "js-hash-function",
        "hash",
        "md5|sha1",
        call(r"md5|sha1|CryptoJS\.(?:MD5|SHA1)"),
        rule.weak_hash,
        "Use scrypt, argon2 or bcrypt for passwords, and SHA-256 otherwise.",
    ),
    Rule(
        "js-random",
        "random",
        r"math\.random|pseudorandom",
        call(r"Math\.random|.*\.pseudoRandomBytes"),
        rule.weak_random,
        "Use `crypto.randomBytes` or `crypto.randomUUID`.",
    ),
    Rule(
        "js-tls",
        "tls",
        "unauthorized|strictssl|checkserveridentity",
        either(
            _option("rejectUnauthorized|strictSSL", "false"),
            _option("NODE_TLS_REJECT_UNAUTHORIZED", r"""["'`]?0["'`]?"""),
            _option("checkServerIdentity", r"\([^)]*\) *=> *(?:undefined|null|\{\s*\})"),
        ),
        rule.switched_off,
        "Keep verification on; give your own CA as `ca` if needed.",
    ),
    Rule(
        "js-jwt-options",
        "jwt",
        "algorithms|ignoreexpiration",
        either(_option("algorithms", r"""\[.*["']none["'].*\]"""), _option("ignoreExpiration", "true")),
        always("high"),
        "Accept only the algorithm that you sign with, and let expired tokens fail.",
    ),
    Rule(
        "js-jwt-decode",
        "jwt",
        "jwt|jsonwebtoken",
        call(r"(?:jwt|JWT|jsonwebtoken|.*[jJ]wtService|UnsecuredJWT)\.decode|(?:jose\.)?decodeJwt"),
        _decoded,
        "Decoding checks nothing. Call `verify` before trusting a claim.",
    ),
    Rule(
        "js-deserialise",
        "deserialise",
        "unserialize|deepdeserialize|cryo",
        call(r"(?:.*\.)?(?:unserialize|deepDeserialize)|[cC]ryo\.parse"),
        argument("deserialise"),
        "Use `JSON.parse`.",
    ),
]
