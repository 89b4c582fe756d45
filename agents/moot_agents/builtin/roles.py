"""Tells a project's own source from its tests and examples, and from vendored and generated files."""

import re
from typing import Literal

Role = Literal["source", "example", "test", "vendored", "generated"]

_TEST = re.compile(
    r"(?:^|/)(?:tests?|specs?|__tests?(?:_\w+)?__|__mocks__|__snapshots__|test[-_]?data|(?:__)?fixtures(?:__)?|e2e)/"
    r"|(?:^|/)src/(?:it|\w+Test)/|(?:^|/)(?:test_[^/]*|tests?\.\w+|conftest\.py)$"
    r"|(?i:(?:^|[/_.-])test(?:ing)?[-_]?(?:helper|util|support|fixture)s?(?:/|\.\w+$))"
    r"|[a-z]Test(?:Helper|Util)s?\.\w+$"
    r"|(?:[_.-](?:tests?|spec)|\.cy|[a-z]Tests?)\.\w+$"
)
_VENDORED = re.compile(
    r"(?i)(?:^|/)(?:_?vendor(?:ed)?|third[-_]?party|site-packages|bower_components"
    r"|(?:static|public|assets)/(?:[^/]+/)*(?:libs|vendors)|wwwroot/lib)/"
)
_GENERATED = re.compile(r"(?i)(?:^|/)(?:dist|_*generated_*)/|[._](?:pb2?(?:_grpc)?|generated)\.\w+$|[.-]min\.\w+$")
_GENERATED_HEADER = re.compile(
    r"(?im)^[ \t]*(?:#|//|/?\*|--|<!--).*(?:@generated|generated\b.*\bdo not (?:edit|modify)|file (?:is|was) auto-?gen)"
)
# A published library's licence banner, with its version.
_LIBRARY_HEADER = re.compile(r"\s*/\*[!*][^\0]{0,200}?\bv?\d+\.\d+\.\d+")
_EXAMPLE = re.compile(r"(?i)(?:^|/)(?:examples?|samples?|demos?|playgrounds?|docs?|man|bench(?:marks?|es))/")
# In a Java package such as `com.example`, these words say nothing of the file.
_PACKAGE_FOLDERS = re.compile(r"(?<=src/main/)(?:java|kotlin|scala)/.*/")


def role_of(path: str, source: str = "") -> Role:
    """`path` is relative to the workspace. Without the file's `source`, only the path is judged."""
    path = _PACKAGE_FOLDERS.sub("", path)
    if _VENDORED.search(path):
        return "vendored"
    minified = len(source) > 1000 and len(source) > 300 * source.count("\n")
    if minified or _GENERATED.search(path) or _GENERATED_HEADER.search(source, 0, 600):
        return "generated"
    if _TEST.search(path):
        return "test"
    if source.startswith("/*!") and path.endswith((".js", ".css")) and _LIBRARY_HEADER.match(source):
        return "vendored"
    if _EXAMPLE.search(path):
        return "example"
    return "source"
