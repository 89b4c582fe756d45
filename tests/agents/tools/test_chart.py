from xml.etree import ElementTree

import pytest

from moot_core import AgentError


def drawn(reply, tag):
    [file] = reply.files
    assert file.media_type == "image/svg+xml"
    return ElementTree.fromstring(file.read()).findall(f".//{{*}}{tag}")


@pytest.mark.parametrize(("labels", "size"), [(["a", "b"], "height"), (["a" * 30, "b" * 30, "c" * 30], "width")])
async def test_bars_start_at_zero_and_lie_down_under_long_labels(tool, labels, size):
    reply = await tool("chart")("bar", labels, [100, 110, 120][: len(labels)])
    bars = sorted(float(each.get(size)) for each in drawn(reply, "rect") if "tooltip-trigger" in each.get("class", ""))
    assert bars[1] / bars[0] == pytest.approx(1.1)
    assert set(labels) <= {each.text for each in drawn(reply, "text")}


@pytest.mark.parametrize("kind", ["line", "scatter"])
async def test_uneven_numbers_keep_their_distances(tool, kind):
    reply = await tool("chart")(kind, [2000, "2010", 2040], [1, 2, 3])
    first, second, third = (float(each.get("cx")) for each in drawn(reply, "circle"))
    assert (third - second) / (second - first) == pytest.approx(3)


@pytest.mark.parametrize("kind", ["bar", "line", "pie"])
async def test_labels_stay_text(tool, kind):
    label = "<script>$x$ & %s {0}</script>"
    reply = await tool("chart")(kind, [label, "b\x00"], [1, 3], title=label, series=[label], x_label=label)
    assert sum(each.text.startswith(label) for each in drawn(reply, "text") if each.text) >= 2
    assert drawn(reply, "script") == []
    assert b"href" not in reply.files[0].read()


async def test_values_that_differ_only_by_rounding_are_drawn_level(tool):
    first, second = drawn(await tool("chart")("line", ["a", "b"], [0.3, 0.1 + 0.2]), "circle")
    assert first.get("cy") == second.get("cy")


async def test_a_saved_chart_replaces_only_an_earlier_chart(tool, workspace):
    (workspace / "logo.svg").write_text("<svg/>")
    for value in (1, 2):
        reply = await tool("chart")("bar", ["a"], [value], path="out/sales.svg")
        assert (workspace / "out/sales.svg").read_bytes() == reply.files[0].read()
    for path, told in (("logo.svg", "not an earlier chart"), ("../a.svg", "outside"), ("a.png", "End the path")):
        with pytest.raises(AgentError, match=told):
            await tool("chart")("bar", ["a"], [1], path=path)


@pytest.mark.parametrize(
    ("kind", "labels", "values", "told"),
    [
        ("bar", ["a", "b"], [1], "2 labels but 1 values"),
        ("bar", [], [], "at least one"),
        ("bar", ["a"], [float("nan")], "finite"),
        ("line", ["a"], [[1], [2]], "0 names"),
        ("pie", ["a", "b"], [2, -1], "none negative"),
        ("scatter", ["a"], [1], "x numbers"),
        ("line", [1] * 2001, [1] * 2001, "Aggregate"),
    ],
)
async def test_data_that_cannot_be_drawn_is_refused(tool, kind, labels, values, told):
    with pytest.raises(AgentError, match=told):
        await tool("chart")(kind, labels, values)


@pytest.mark.parametrize("labels", [["3.10", "3.11", "3.14"], [1234567890123451, 1234567890123452, 1234567890123453]])
async def test_versions_and_long_ids_label_a_line_as_given(tool, labels):
    reply = await tool("chart")("line", labels, [1, 2, 3])
    assert set(map(str, labels)) <= {each.text for each in drawn(reply, "text")}


async def test_a_missing_slice_is_not_called_zero(tool):
    reply = await tool("chart")("pie", ["a", "b"], [None, 2])
    assert "a (no value)" in {each.text for each in drawn(reply, "text")}
