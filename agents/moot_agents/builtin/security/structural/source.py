"""A parsed file, and what its expressions are made of. Values are followed through variables, not calls."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from ast_grep_py import SgNode

from moot_agents.builtin.security.structural import nodes
from moot_agents.builtin.security.structural.nodes import CALLS, FUNCTIONS, MEMBERS, children
from moot_agents.builtin.security.structural.variables import KINDS, Variables, Write

_MAX_DEPTH = 8
_FIXED = re.compile(
    r"^(?:string_fragment|escape_sequence|number|true|false|null|nil|undefined|regex|update_expression)$"
    r"|(?:(?:int|integer|float|point|character|rune|null|class)_literal|_literal_content|_string_fragment)$"
)
# These have the value of what is inside them.
_CONTAINERS = re.compile(
    r"string$|string_literal$|^(?:template_substitution|array|object|spread_element|literal_value|literal_element"
    r"|array_initializer|jsx_expression|(?:parenthesized|await|non_null)_expression)$"
)
_CASTS = ("as_expression", "satisfies_expression")
_WRAPPERS = (
    "pair",
    "keyed_element",
    "cast_expression",
    "type_conversion_expression",
    "composite_literal",
    "array_creation_expression",
    "unary_expression",
)
_JOINS = ("+", "||", "??", "&&")
# Calls whose result is made of their arguments, and of the text that they are called on.
_TEXT_CALLS = re.compile(
    r"(?i:sprint[fl]?n?|format(?:ted)?|concat|join|append|repeat|replace(?:all)?|to(?:string|lower\w*|upper\w*)"
    r"|trim\w*|strip|string(?:builder|buffer)?|valueOf|decodeURI\w*|getBytes)|of|asList|Rebind"
)
_LIBRARY = re.compile(r"fmt|strings|path|filepath|String|MessageFormat|List|Arrays")
_NUMBER_CALLS = re.compile(
    r"Number|Boolean|parse(?:Int|Float|Long|Double)|Atoi|Itoa|(?:Parse|Format)(?:Int|Uint)|len|size"
)
_NUMBER_TYPE = re.compile(
    r"(?i):? *(?:u?int\d*|integer|long|short|float\d*|double|number|bool(?:ean)?|(?:uuid\.)?uuid)"
)
_CONSTANT_NAME = re.compile(r"[A-Z][A-Z\d_]+|__dirname|__filename")
_ASSET_IMPORT = re.compile(r"""(?m)^import (\w+) from ["'][^"'?]+\.(?:svg|png|jpe?g|gif|webp|avif|ico)["']""")
_REQUEST = re.compile(
    r"(?:\w+\.)?(?:req|request|ctx)\??\.(?:query|body|params|headers?|cookies|url|originalUrl|path|param|get|json)\b"
    r"|(?:window\.|document\.)?location\.(?:hash|search|href)|(?:\w+\.)*searchParams\.get|new URLSearchParams"
    r"|(?:r|req|request|c\.Request)\.(?:URL|(?:Post)?Form(?:Value)?|PathValue|Header|Body|Cookie)\b"
    r"|(?:c|ctx)\.(?:(?:Default)?Query(?:Param)?|Params?|PostForm|FormValue|GetHeader)\(\"|mux\.Vars|chi\.URLParam"
    r"|\w*[rR]eq\w*\.get(?:Parameter|Header|QueryString|Cookies|InputStream|Reader|RequestUR|PathInfo)"
)
_REQUEST_PARAMETER = re.compile(r"@(?:Request(?:Param|Body|Header)|PathVariable|CookieValue|\w*Param|Query|Body)\b")
_SECRET = re.compile(
    r"(?i:passw|passphrase|pwd|secret|token(?!i[sz])|nonce|salt|csrf|credential|session_?(?:id|key)|api_?key"
    r"|(?:reset|verif\w+|auth|invite)_?(?:code|link|key))|(?<![a-z])(?:otp|pin)(?![a-z])|Otp|OTP"
)


@dataclass
class Value:
    """What an expression may be made of: fixed text, and the expressions that the file does not fix."""

    fixed: list[str] = field(default_factory=list)
    unknown: list[SgNode] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join(self.fixed)


class Source:
    def __init__(self, root: SgNode, text: str) -> None:
        self.root = root
        self.text = text
        self._fixed_bases: dict[SgNode, bool] = {}
        self._depth = 0

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _images(self) -> set[str]:
        """A bundler puts an image's address in place of each of these names."""
        return set(_ASSET_IMPORT.findall(self.text))

    @cached_property
    def _variables(self) -> Variables:
        # Not by `kind`, which ast-grep refuses if this grammar lacks it.
        found, pending = [], [self.root]
        while pending:
            node = pending.pop()
            if node.kind() in KINDS:
                found.append(node)
            pending += reversed(node.named_children())
        return Variables(found)

    def value(self, *expressions: SgNode | None) -> Value:
        value = Value()
        pending, seen = [node for node in reversed(expressions) if node], set()
        # A loop, since a sum of a thousand strings is a tree a thousand deep.
        while pending:
            node = pending.pop()
            if node in seen:
                continue
            seen.add(node)
            if _FIXED.search(node.kind()):
                value.fixed.append(node.text())
            elif node.kind() in MEMBERS:
                if not self._is_fixed_member(node):
                    value.unknown.append(node)
            elif node.kind() in ("identifier", "shorthand_property_identifier"):
                pending += reversed(self._follow(node, value))
            else:
                parts = _parts(node)
                if parts is None:
                    value.unknown.append(node)
                pending += reversed(parts or [])
        return value

    def is_from_request(self, node: SgNode) -> bool:
        """Whether one of a value's unknown parts is plainly what a visitor sent."""
        pending, seen = [node], set()
        while pending:
            node = pending.pop()
            if node in seen:
                continue
            seen.add(node)
            if _REQUEST.match(node.text()):
                return True
            declared = self._variables.declaration(node.text(), node)
            if declared and declared.how == "parameter" and _REQUEST_PARAMETER.search(declared.node.text()):
                return True
            if node.kind() in CALLS + MEMBERS:
                pending += self.value(nodes.owner(node)).unknown
        return False

    def declared_type(self, name: SgNode) -> str:
        declared = self._variables.declaration(name.text(), name)
        return _type_of(declared) if declared else ""

    def purpose(self, node: SgNode) -> str:
        """What a result is for, as told by its statement, its function's name and the uses of its variable."""
        statement = nodes.statement(node)
        function = nodes.enclosing(node, FUNCTIONS)
        named = function if function.field("name") else function.parent() or function
        words = [nodes.text(nodes.field(named, "name", "left", "key"))]
        words.append(statement.text().partition("\n")[0] if statement.field("body") else statement.text())
        holder = nodes.enclosing(node, ("variable_declarator", "short_var_declaration", *nodes.BLOCKS))
        name = nodes.text(nodes.field(holder, "name", "left"))
        if name:
            use = re.compile(rf"\b{re.escape(name)}\b")
            lines = (line for later in statement.next_all() for line in later.text().split("\n"))
            words += filter(use.search, lines)
        return " ".join(words)

    def is_for_a_secret(self, node: SgNode) -> bool:
        return bool(_SECRET.search(self.purpose(node)))

    def _follow(self, name: SgNode, value: Value) -> list[SgNode]:
        """The expressions written to a variable. If it may hold anything else, it joins `value` as unknown."""
        if _NUMBER_TYPE.fullmatch(self.declared_type(name)):
            return []
        writes = self._variables.reaching(name)
        written = [write.value for write in writes if write.value]
        is_parameter = any(write.how == "parameter" for write in writes)
        is_image = not writes and name.text() in self._images
        if is_parameter or not (written or is_image or _CONSTANT_NAME.fullmatch(name.text())):
            value.unknown.append(name)
        return written

    def _is_fixed_member(self, member: SgNode) -> bool:
        """As are `Tables.USERS`, `items.length`, and any entry of a table of constants."""
        name = nodes.text(nodes.field(member, "property", "field"))
        if _REQUEST.match(member.text()):
            return False
        if name == "length" or (_CONSTANT_NAME.fullmatch(name) and "env" not in member.text()):
            return True
        base = nodes.base(member)
        if base not in self._fixed_bases:
            # Unknown until shown to be fixed, which also ends a cycle such as `a = a.next`.
            self._fixed_bases[base] = False
            if self._depth < _MAX_DEPTH:
                self._depth += 1
                self._fixed_bases[base] = not self.value(base).unknown
                self._depth -= 1
        return self._fixed_bases[base]


def _type_of(declared: Write) -> str:
    typed = declared.node.field("type")
    if typed is None and declared.node.kind() == "variable_declarator":
        typed = (declared.node.parent() or declared.node).field("type")
    return nodes.text(typed)


def _parts(node: SgNode) -> list[SgNode] | None:
    """The expressions whose text may end up in this one's, or None if that cannot be told."""
    kind, inside = node.kind(), children(node)
    if _CONTAINERS.search(kind):
        return inside
    if kind in _CASTS:
        return inside[:1]
    if kind in _WRAPPERS:
        return inside[-1:]
    if kind == "ternary_expression":
        return inside[1:]
    if kind == "binary_expression":
        operator = nodes.text(node.field("operator"))
        if operator == "&&":
            return inside[1:]
        return inside if operator in _JOINS else []
    if kind in CALLS:
        return _call_parts(node)
    return None


def _call_parts(call: SgNode) -> list[SgNode] | None:
    name, owner, arguments = nodes.called_name(call), nodes.owner(call), nodes.arguments(call)
    if _NUMBER_CALLS.fullmatch(name) or nodes.text(owner) in ("Math", "Date"):
        return []
    if nodes.text(call.field("arguments")).startswith("`"):
        # A tag such as sql`...` or html`...` binds or escapes what it is given.
        return arguments if name in ("raw", "dedent") else []
    if name in ("map", "fill") and arguments:
        return [arguments[0].field("body") or arguments[0]]
    if name.lower() in ("repeat", "ncopies"):
        return [each for each in (owner, *arguments) if each and "string" in each.kind()] or None
    if name == "make" or name.startswith("ArrayList"):
        return [] if name == "make" else arguments
    if not _TEXT_CALLS.fullmatch(name):
        return None
    if owner is None or _LIBRARY.fullmatch(owner.text()):
        return arguments
    if name.lower().startswith("replace"):
        return [owner, *arguments[1:]]
    return arguments if name == "Rebind" else [owner, *arguments]
