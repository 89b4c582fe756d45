"""JSON that is written in pieces."""

import random

import pytest
from pydantic_core import to_json

from moot_core import long_json


def any_json(chance, depth):
    kind = chance.randrange(6 if depth else 4)
    if kind < 3:
        return chance.choice([None, True, 2**70, -1.5, 1.0, "", [], {}])
    if kind == 3:
        return "".join(chance.choices('a"\\\n\0é😀', k=chance.randrange(150)))
    members = [any_json(chance, depth - 1) for _ in range(chance.choice([1, 2, 3, 9]))]
    return members if kind == 4 else {f'"{number}é': member for number, member in enumerate(members)}


@pytest.mark.parametrize("seed", range(3))
def test_pieces_add_up_to_the_whole_and_are_short(seed, monkeypatch):
    monkeypatch.setattr(long_json, "LONG", 50)
    chance = random.Random(seed)
    for _ in range(200):
        value = any_json(chance, 4)
        pieces = list(long_json.pieces(value))
        assert "".join(piece.decode() for piece in pieces) == to_json(value).decode()
        assert max(map(len, pieces)) <= 6 * 50
