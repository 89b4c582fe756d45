"""Agents' Markdown as HTML that can neither run nor fetch anything."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_SAFE_SCHEMES = ("http://", "https://", "mailto:")
_HEADINGS_OF_THE_PAGE = 2
_SCROLLS = '<div class="scrolls" tabindex="0" role="group" aria-label="Table">'


def markdown(text: str) -> Markup:
    parser = _parser()
    tokens = parser.parse(text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(6, int(token.tag[1]) + _HEADINGS_OF_THE_PAGE)}"
        style = token.attrs.pop("style", None)
        if style:  # A table's alignment. The page's policy allows no inline style.
            token.attrSet("class", str(style).removeprefix("text-align:"))
    return Markup(parser.renderer.render(tokens, parser.options, {}))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # Here, so that a server whose console nobody opens does not load it.

    parser = MarkdownIt("js-default", {"html": False, "breaks": True})
    parser.add_render_rule("link_open", _link)
    parser.add_render_rule("image", _image)
    parser.add_render_rule("table_open", lambda *_: f"{_SCROLLS}<table>")
    parser.add_render_rule("table_close", lambda *_: "</table></div>")
    return parser


def _anchor(url: str) -> Markup:
    """A relative link would lead into the console, so it is left as dead as an unsafe one."""
    if url.lower().startswith(_SAFE_SCHEMES):
        return Markup('<a href="{0}" title="{0}" rel="noopener noreferrer nofollow" target="_blank">').format(url)
    return Markup('<a title="{}">').format(url[:200])


def _link(renderer: Any, tokens: Sequence["Token"], index: int, *_: object) -> str:
    return str(_anchor(str(tokens[index].attrs["href"])))


def _image(renderer: Any, tokens: Sequence["Token"], index: int, *_: object) -> str:
    """A link instead: merely loading a picture would send its address, and whatever an agent put in it, elsewhere."""
    image = tokens[index]
    return str(_anchor(str(image.attrs["src"])) + Markup("Image: {}</a>").format(image.content or "untitled"))
