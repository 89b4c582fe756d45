"""What the parts of a team file share: strict keys, names, and errors that know their place."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from typing import TYPE_CHECKING, Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    NonNegativeFloat,
    NonNegativeInt,
    ValidationError,
    model_validator,
)
from pydantic_core import PydanticCustomError

from moot_core import Skill

# The keys and list positions that lead to a value.
# Which of a thread's turns an agent is told: none, those that others answered, or all, since it keeps no state.
Hearing = Literal["nothing", "others", "all"]
Place = tuple[str | int, ...]

_CHOICES_SHOWN = 40
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
_HOST_AND_PORT = re.compile(r"(\[[0-9a-fA-F:]+\]|[\w.-]+):\d+(/.*)?")


def fault(place: Place, message: str) -> ValidationError:
    """For a validator to raise about something below the value that it was given."""
    error = PydanticCustomError("moot", "{message}", {"message": message})
    return ValidationError.from_exception_data("team", [{"type": error, "loc": place, "input": None}])


def nearest(word: str, known: Iterable[str]) -> str:
    """A sentence, with its leading space, or nothing when no word is close."""
    by_lower = {name.lower(): name for name in known}
    close = get_close_matches(word.lower(), by_lower, n=1)
    if not close:
        return ""
    return f" Did you mean {by_lower[close[0]]!r}?"


def unknown(what: str, word: str, known: Iterable[str]) -> str:
    choices = sorted(known)
    return f"unknown {what} {word!r}.{nearest(word, choices) or _listed(choices)}"


def _listed(choices: list[str]) -> str:
    if not choices:
        return ""
    ending = ", ..." if len(choices) > _CHOICES_SHOWN else "."
    return f" Choose from: {', '.join(choices[:_CHOICES_SHOWN])}{ending}"


def check_spelling(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise ValueError(f"{name!r} cannot be a name. Start with a letter, and use only A-Z, a-z, 0-9, _ and -")
    return name


def _check_person(name: str) -> str:
    if not (name.strip() and name.isprintable()):
        raise ValueError("this should be the name of a user or a group")
    return name.strip()


def as_url(text: str) -> str:
    url = text.strip()
    if _HOST_AND_PORT.fullmatch(url):
        url = f"http://{url}"
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or " " in parts.netloc:
        raise ValueError("this should be an address such as http://localhost:8000")
    if parts.username is not None:
        raise ValueError(
            "an address may not hold a user or password. Use `token`, or an Authorization entry in `headers`"
        )
    return url


def _header_value(text: str) -> str:
    """A secret read from a file often ends in a line break."""
    if not text.strip().isprintable():
        raise ValueError("this holds a line break or control character, which a header cannot carry")
    return text.strip()


def as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Url = Annotated[str, AfterValidator(as_url)]
HeaderValue = Annotated[str, AfterValidator(_header_value)]
Name = Annotated[str, AfterValidator(_check_person)]
Names = Annotated[tuple[Name, ...], BeforeValidator(as_list)]
# A `users` whose entries are all commented out reads as null. It then names nobody, and the team is refused.
Audience = Annotated[Names, BeforeValidator(lambda value: () if value is None else value)]


if TYPE_CHECKING:
    from pydantic._internal._model_construction import ModelMetaclass

    class _AnyKeys(ModelMetaclass):
        """Keeps mypy from typing a constructor by its fields, which would refuse shorthands such as a step's name."""

else:
    _AnyKeys = type(BaseModel)


class Strict(BaseModel, metaclass=_AnyKeys):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        validate_by_name=True,
        serialize_by_alias=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        hide_input_in_errors=True,
        defer_build=True,
    )

    @classmethod
    def known_keys(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        for key in value:
            if key not in cls.model_fields and key not in cls.known_keys():
                message = unknown("key", str(key), cls.known_keys())
                if value[key] is None:  # As `{description: Finds, then fixes}` reads.
                    message = (
                        f"unknown key {key!r}, with no value. Inside braces, put text that holds a comma in quotes"
                    )
                place = key if isinstance(key, int) else str(key)
                raise fault((place,), message)
        return value


class Budget(Strict):
    """The most that may be spent. `cost` is in US dollars."""

    tokens: NonNegativeInt | None = None
    cost: NonNegativeFloat | None = None
    calls: NonNegativeInt | None = None


class SkillSpec(Strict):
    """A skill as the team file gives it. A bare string is its name and its description."""

    name: str = ""
    description: str = ""
    tags: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str) else value

    def skill(self) -> Skill:
        return Skill(self.name or self.description, self.description or self.name, self.tags, self.examples)
