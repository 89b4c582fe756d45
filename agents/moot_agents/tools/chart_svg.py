"""Draws a chart as an SVG file that has no script and loads nothing."""

import math
import re
import sys
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Literal

import pygal
from pygal.style import Style

from moot_core import AgentError
from moot_core.text import shorten_within

# pygal adds an import hook for its map plug-ins, in an old form that makes every later failed import warn.
sys.meta_path[:] = [finder for finder in sys.meta_path if type(finder).__module__ != "pygal"]

Kind = Literal["bar", "line", "scatter", "pie"]

_MOST_POINTS = 2_000
_MOST_LABELS = 24
_MOST_ROWS = 60
_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),
    *("#6a3d9a", "#8c8c8c", "#b8b000", "#8c510a", "#003f5c", "#e31a1c"),
)
_STYLE = Style(
    background="white",
    plot_background="white",
    foreground="#333",
    foreground_strong="#111",
    foreground_subtle="#bbb",
    guide_stroke_color="#ddd",
    major_guide_stroke_color="#ccc",
    opacity=".9",
    dot_opacity=".9",
    stroke_opacity="1",
    colors=_COLOURS,
    font_family="Helvetica, Arial, sans-serif",
    label_font_size=12,
    major_label_font_size=12,
    value_font_size=12,
    legend_font_size=13,
)
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
SIGNATURE = b"<!--Generated with pygal"


def named_series(
    kind: Kind, labels: Sequence[str | float], values: list[Any], names: list[str]
) -> list[tuple[str, list[float | None]]]:
    rows = values if values and isinstance(values[0], list) else [values]
    for row in rows:
        if len(row) != len(labels):
            raise AgentError(f"There are {len(labels)} labels but {len(row)} values. Give one value for each label.")
    rows = [[None if value is None else _rounded(value) for value in row] for row in rows]
    numbers = [value for row in rows for value in row if value is not None]
    if not numbers or not all(_drawable(number) for number in numbers):
        raise AgentError("Give at least one value, and only finite numbers below 1e15. Use a larger unit.")
    if len(rows) > len(_COLOURS) or len(rows) * len(labels) > _MOST_POINTS:
        raise AgentError(f"A chart holds {len(_COLOURS)} series and {_MOST_POINTS:,} values at most. Aggregate them.")
    if len(names) != len(rows) and (names or len(rows) > 1):
        raise AgentError(f"There are {len(rows)} lists of values but {len(names)} names in `series`. Name each once.")
    if kind == "pie" and (len(rows) > 1 or len(labels) > len(_COLOURS) or min(numbers) < 0 or not sum(numbers)):
        raise AgentError(
            f"A pie takes one list of up to {len(_COLOURS)} values, none negative and not all zero. Use a bar chart."
        )
    return list(zip(names or [""], rows, strict=True))


def draw(
    kind: Kind,
    labels: Sequence[str | float],
    rows: list[tuple[str, list[float | None]]],
    title: str,
    x_label: str,
    y_label: str,
) -> bytes:
    settings = {
        "style": _STYLE,
        "width": 800,
        "height": 500,
        "explicit_size": True,
        "js": [],
        "title": _text(title, 160) or None,
        "show_legend": kind == "pie" or any(name for name, _ in rows),
        "truncate_label": -1,
        "truncate_legend": -1,
        "value_formatter": _number,
    }
    axes = {"x_title": _text(x_label, 80) or None, "y_title": _text(y_label, 80) or None}
    xs = _positions(labels)
    if kind == "pie":
        drawing, total = pygal.Pie(**settings), sum(value or 0 for value in rows[0][1])
        for label, value in zip(labels, rows[0][1], strict=True):
            share = "no value" if value is None else f"{value / total:.1%}"
            drawing.add(f"{_text(label)} ({share})", value or 0)
    elif kind == "scatter" or (kind == "line" and xs and _uneven(xs) and not _versions(labels)):
        if xs is None:
            raise AgentError("A scatter chart's labels are its x numbers. Give numbers, or use a bar or line chart.")
        drawing = pygal.XY(stroke=kind == "line", dots_size=4, x_value_formatter=_position, **settings, **axes)
        for name, row in rows:
            drawing.add(_text(name), sorted((x, y) for x, y in zip(xs, row, strict=True) if y is not None))
    elif kind == "bar" and _crowded(labels) and len(labels) <= _MOST_ROWS:
        # On its side, so that every bar keeps a label that can be read. pygal draws from the bottom up.
        settings["height"] = max(500, 120 + len(labels) * max(20, 8 * len(rows)))
        drawing = pygal.HorizontalBar(
            x_labels=[_text(label) for label in reversed(labels)],
            x_title=axes["y_title"],
            y_title=axes["x_title"],
            max_scale=8,
            **settings,
        )
        for name, row in rows:
            drawing.add(_text(name), row[::-1])
    else:
        texts = [_text(label) for label in labels]
        every = math.ceil(len(texts) / _MOST_LABELS)
        chart_class = pygal.Bar if kind == "bar" else pygal.Line
        drawing = chart_class(
            include_x_axis=kind == "bar",
            allow_interruptions=True,
            x_label_rotation=40 if _crowded(texts[::every]) else 0,
            x_labels=[text if at % every == 0 else "" for at, text in enumerate(texts)],
            **settings,
            **axes,
        )
        for name, row in rows:
            drawing.add(_text(name), row)
    drawing.add_xml_filter(_plain)
    svg: bytes = drawing.render()
    return svg


def _plain(root: Any) -> Any:
    for script in root.findall(".//script"):
        script.getparent().remove(script)
    # pygal's rule for this uses a selector that only browsers know.
    for label in root.xpath('.//g[starts-with(@class, "axis x")]//text[@transform]'):
        label.set("style", "text-anchor: start")
    return root


def _crowded(labels: Sequence[str | float]) -> bool:
    return max(len(_text(label)) for label in labels) * len(labels) > 80


def _positions(labels: Sequence[str | float]) -> list[float] | None:
    try:
        numbers = [_rounded(float(label)) for label in labels]
    except ValueError:
        return None
    if all(map(_drawable, numbers)):
        return numbers
    return None


def _versions(labels: Sequence[str | float]) -> bool:
    """On an axis of numbers, the version 3.10 would be shown as 3.1."""
    return any(isinstance(label, str) and re.fullmatch(r"\d+\.[1-9]0", label) for label in labels)


def _uneven(xs: list[float]) -> bool:
    """Rising numbers that would mislead if they were set out at equal steps."""
    steps = [after - before for before, after in pairwise(xs)]
    return bool(steps) and min(steps) > 0 and not math.isclose(min(steps), max(steps))


def _rounded(number: float) -> float:
    """pygal never finishes an axis whose ends differ only in the last bits, as 0.3 and 0.1 + 0.2 do."""
    return float(f"{round(number, 60):.13g}")


def _drawable(number: float) -> bool:
    return abs(number) < 1e15


def _number(value: float) -> str:
    return f"{value:,.12g}"


def _position(value: float) -> str:
    """With no separator, since it may be a year."""
    return f"{value:.0f}" if value % 1 == 0 and abs(value) < 2**53 else f"{value:.12g}"


def _text(label: str | float, longest: int = 32) -> str:
    if not isinstance(label, str):
        label = _position(label)
    return shorten_within(_NOT_XML.sub(" ", label).strip(), longest)
