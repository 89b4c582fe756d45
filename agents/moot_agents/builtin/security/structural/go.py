"""Rules for Go."""

import re

from ast_grep_py import SgNode

from moot_agents.builtin.security.findings import Severity
from moot_agents.builtin.security.structural import nodes, rule
from moot_agents.builtin.security.structural.rule import Rule, Shape, always, argument, call, either, having, method
from moot_agents.builtin.security.structural.source import Source

_QUERIES = r"(?:Must|Named)?(?:Query(?:Row)?|Exec|Prepare|Get|Select)x?(?:Context)?|Raw"
_BIND = "Pass the values as query parameters."


def _switched_on(names: str) -> Shape:
    """`Name: true` in a struct, or `anything.Name = true`."""
    return either(
        {"kind": "keyed_element", "regex": rf"^(?:{names})\s*:\s*true$"},
        having("assignment_statement", left=rf".*\.(?:{names})", right="true"),
    )


def _command(node: SgNode, source: Source) -> Severity | None:
    skipped = 1 if nodes.called_name(node) == "CommandContext" else 0
    return rule.program(nodes.arguments(node)[skipped:], source)


def _written(node: SgNode, source: Source) -> Severity | None:
    arguments = nodes.arguments(node)
    if nodes.called_name(node) == "Write":
        return rule.page(arguments, source)
    is_response = arguments and re.search(r"^(?:w|rw|res|resp)$|Writer$", arguments[0].text())
    return rule.page(arguments[1:], source) if is_response else None


def _sent_by_visitor(node: SgNode, source: Source) -> Severity | None:
    return rule.if_from_request(source.value(*nodes.arguments(node)[:1]), source, "eval")


def _random(node: SgNode, source: Source) -> Severity | None:
    """`crypto/rand` goes by the same name as `math/rand`, so the import decides."""
    imported = re.search(r'(?m)^(?:import)?[ \t]*(\w*)[ \t]*"math/rand(?:/v2)?"', source.text)
    if not imported:
        return None
    package = imported[1] or "rand"
    owners = source.value(nodes.owner(node)).unknown
    is_math = any(nodes.base(owner).text() == package for owner in owners)
    return rule.weak_random(node, source) if is_math else None


def _gob(node: SgNode, source: Source) -> Severity | None:
    return "medium" if _sent_by_visitor(node, source) else None


RULES = [
    Rule(
        "go-sql",
        "sql",
        r"sql|query|select |insert |update |delete |\.exec",
        method(_QUERIES),
        rule.sql_statement,
        _BIND,
    ),
    Rule(
        "go-sql-clause",
        "sql",
        r"(?:where|having|order|joins)\(",
        method("Where|Having|Order|Joins"),
        rule.sql_fragment,
        _BIND,
    ),
    Rule(
        "go-command",
        "command",
        r"exec\.command",
        call(r"exec\.Command(?:Context)?"),
        _command,
        "Name a fixed program, and pass each value as an argument of its own, with no shell.",
    ),
    Rule(
        "go-template-html",
        "html",
        r"template\.(?:html|js)",
        call(r"template\.(?:HTML|HTMLAttr|JS)"),
        argument("html"),
        "Give `html/template` a plain string, which it escapes.",
    ),
    Rule(
        "go-response-html",
        "html",
        r"responsewriter|\.writer",
        call(r"fmt\.Fprint(?:f|ln)?|io\.WriteString|(?:w|rw|res|resp|.*Writer)\.Write"),
        _written,
        "Render it with `html/template`, or use `html.EscapeString`.",
    ),
    Rule(
        "go-eval",
        "eval",
        r"runstring|dostring|\.eval\(|vm\.run|template\.new",
        either(method("RunString|DoString|Eval"), call(r"vm\.Run|template\.New\(.*\)\.\s*Parse")),
        _sent_by_visitor,
        "Keep the script or template fixed, and pass the text to it as data.",
    ),
    Rule(
        "go-hash",
        "hash",
        "md5|sha1",
        call(r"(?:md5|sha1)\.(?:New|Sum)"),
        rule.weak_hash,
        "Use argon2, scrypt or bcrypt for passwords, and SHA-256 otherwise.",
    ),
    Rule(
        "go-random",
        "random",
        "math/rand",
        method(r"(?:Int|Uint|Float)\d*[nN]?|N|Read|Perm"),
        _random,
        "Use `crypto/rand`.",
    ),
    Rule(
        "go-tls",
        "tls",
        "insecureskipverify",
        _switched_on("InsecureSkipVerify"),
        rule.switched_off,
        "Keep verification on; put your own CA in `RootCAs` if needed.",
    ),
    Rule(
        "go-jwt",
        "jwt",
        "unverified|without(?:claims)?v|unsafeallownone|skip(?:claims|expiry|signature)",
        either(
            method("ParseUnverified|UnsafeClaimsWithoutVerification|WithoutClaimsValidation"),
            having("selector_expression", field="UnsafeAllowNoneSignatureType"),
            _switched_on("SkipClaimsValidation|SkipExpiryCheck|InsecureSkipSignatureCheck"),
        ),
        always("high"),
        "Parse the token with a key and `WithValidMethods`, and keep its claims checked.",
    ),
    Rule(
        "go-gob",
        "deserialise",
        "gob",
        call(r"gob\.NewDecoder"),
        _gob,
        "`gob` is not hardened against hostile input. Use JSON, behind `http.MaxBytesReader`.",
    ),
]
