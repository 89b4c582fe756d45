"""A long event is written and read in another way than a short one, to the same effect."""

import pytest

from moot_coordinator.journal import events as ev
from moot_core import Content, File, Reply, Usage

TEXT = 'a"\\\n' * 70_000 + "é😀"
DATA = {"rows": [{"id": 2**70 + row, "share": row / 4, "none": None} for row in range(9_000)]}
FILES = [File.of("a.txt", b"a")]
REPLY = Reply(TEXT, DATA, FILES, Usage(1, 0.5), save={"a": [1]}, gaps=["gap"], artifacts=[{"name": "a", "text": "b"}])
THREAD = ev.ThreadState({"a": ev.Context("c", "r")}, attaching=("r_1",))


@pytest.mark.parametrize(
    "event",
    [
        ev.Started(request=Content(TEXT, DATA, FILES), to="a", thread="t", flows={}, workspace="", daily=("k", {})),
        ev.Finished(path="main", agent="a", digest="d", reply=REPLY),
        ev.Ended(status="completed", reply=REPLY, gaps=("gap",), memory={"a": TEXT, "b": ""}, thread=THREAD),
    ],
    ids=lambda event: event.type,
)
def test_a_long_event_is_stored_as_a_short_one_would_be(event, monkeypatch):
    body = ev.dump(event)
    loaded = ev.load(body)
    monkeypatch.setattr(ev, "LONG", 10**9)
    assert [body == ev.dump(event), loaded == ev.load(body), loaded == event] == [True] * 3


@pytest.mark.parametrize("reply", [Reply(TEXT + "\ud83d"), Reply(TEXT, [DATA, "\ud83d"])], ids=["text", "data"])
def test_what_cannot_be_written_fails_before_it_can_spoil_a_shared_commit(reply):
    with pytest.raises(ValueError, match="surrogate"):
        ev.dump_or_outline(ev.Ended(status="completed", reply=reply))
