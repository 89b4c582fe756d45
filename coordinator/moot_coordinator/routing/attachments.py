"""Which agents say that they read a request's files."""

import mimetypes
from collections.abc import Iterable, Mapping

from moot_core import Card, File
from moot_core.card import SOURCE_CODE
from moot_core.decoding import is_unicode_table

# Systems disagree on these, or know none: `.ts` is often called a video, and `.csv` an Excel workbook.
_SUFFIXES = {
    "text/csv": "csv",
    "text/tab-separated-values": "tsv",
    "application/json": "json jsonl ndjson",
    "application/vnd.apache.parquet": "parquet",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": "xlsx",
    "text/markdown": "md mdx markdown",
    "text/x-rst": "rst",
    "text/plain": "txt text adoc",
    SOURCE_CODE: """bash c cc cfg cjs clj cpp cs css cts cxx dart env erl ex exs go gradle groovy h hpp hs ini java jl
        js jsx kt kts lua m mjs ml mts php pl proto ps1 py pyi r rb rs scala sh sql svelte swift tf toml ts tsx vue xml
        yaml yml zig dockerfile makefile""",
}
_TYPES = {suffix: media_type for media_type, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}


def media_types(files: Iterable[File]) -> list[str]:
    """All that routing sees of the files: each one's type by its name or, failing that, as its sender stated it."""
    return sorted({_media_type(file) for file in files})


def _media_type(file: File) -> str:
    if file.name.lower().endswith(".txt") and file.base64 and is_unicode_table(file.read()):
        return _TYPES["tsv"]
    known = _TYPES.get(file.name.rpartition(".")[2].lower()) or mimetypes.guess_type(file.name)[0]
    return known or file.media_type.partition(";")[0].strip().lower()


def readers(cards: Mapping[str, Card], media_type: str) -> list[str]:
    """The agents with a skill for this type, or for its family."""
    accepted = {media_type, f"{media_type.partition('/')[0]}/*"}
    return [name for name, card in cards.items() if accepted & modes_of(card)]


def modes_of(card: Card) -> set[str]:
    return {mode.partition(";")[0].strip().lower() for skill in card.skills for mode in skill.input_modes} - {"*/*"}
