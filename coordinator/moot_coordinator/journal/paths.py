"""A step's path, such as `main/1/writer#2`. `#2` is a second attempt, and a part that starts with `@` is a role."""


def is_under(path: str, prefix: str) -> bool:
    return not prefix or path == prefix or path.startswith(f"{prefix}/")


def without_attempts(path: str) -> str:
    return "/".join(part.partition("#")[0] for part in path.split("/"))


def numbered(word: str, index: int) -> str:
    """As in `item 119 (120th)`. Paths and a template's `index` count from 0, and people from 1."""
    place = index + 1
    ending = {1: "st", 2: "nd", 3: "rd"}.get(place % 10, "th")
    if place % 100 in (11, 12, 13):
        ending = "th"
    return f"{word} {index} ({place}{ending})"
