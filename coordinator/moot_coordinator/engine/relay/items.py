"""What a parcel holds."""

from functools import cache
from itertools import groupby

from pydantic import TypeAdapter

from moot_coordinator.journal.run_view import RunEvent

# A passing event, the id of the journal's event that came at this place, or None at the end of the feed.
Item = RunEvent | int | None

POLL_SECONDS = 0.05


def pack(items: list[Item]) -> str:
    """A call's chunks that follow each other are joined, since an event costs far more than its text."""
    packed: list[Item] = []
    for path, group in groupby(items, _path_of_chunk):
        if path is None:
            packed += group
            continue
        chunks = [item for item in group if isinstance(item, RunEvent)]
        packed.append(chunks[0].model_copy(update={"text": "".join(chunk.text for chunk in chunks)}))
    return _adapter().dump_json(packed, exclude_defaults=True).decode()


def unpack(body: str) -> list[Item]:
    return _adapter().validate_json(body)


def _path_of_chunk(item: Item) -> str | None:
    if isinstance(item, RunEvent) and item.type == "chunk":
        return item.path
    return None


@cache
def _adapter() -> TypeAdapter[list[Item]]:
    return TypeAdapter(list[Item])
