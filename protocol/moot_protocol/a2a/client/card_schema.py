"""An agent's card as any version of A2A writes it."""

from typing import Annotated, Any

from pydantic import (
    AliasChoices,
    AliasGenerator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)
from pydantic.alias_generators import to_camel

from moot_core.card import Card, Skill
from moot_core.messages import Failure
from moot_protocol.a2a.client.errors import CallError


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _named_skill(value: Any) -> Any:
    return {"name": value} if isinstance(value, str) else value


def _named_extension(value: Any) -> Any:
    return {"uri": value} if isinstance(value, str) else value


def _flags(value: Any) -> Any:
    """Some cards list the names of their capabilities."""
    if not isinstance(value, list):
        return value
    names = [item.get("name") if isinstance(item, dict) else item for item in value]
    return {"streaming": "streaming" in names}


def _media_types(value: Any) -> list[str]:
    """They are only a hint, so no card is refused for them."""
    modes = value if isinstance(value, list) else [value]
    return [mode.partition(";")[0].strip().lower() for mode in modes if isinstance(mode, str)]


_Modes = Annotated[tuple[str, ...], BeforeValidator(_media_types)]
# For what Moot can do without, so that no card is refused for it.
_Flag = Annotated[bool, BeforeValidator(lambda value: value is True)]


class _Lenient(BaseModel):
    """Cards in the field use snake_case as well as camelCase, and null for what they leave out."""

    model_config = ConfigDict(
        alias_generator=AliasGenerator(validation_alias=lambda name: AliasChoices(to_camel(name), name)),
        coerce_numbers_to_str=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return {key: item for key, item in value.items() if item is not None}


class _Skill(_Lenient):
    id: str = ""
    name: str = ""
    description: str = ""
    tags: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    examples: Annotated[tuple[Any, ...], BeforeValidator(_listed)] = ()
    input_modes: _Modes = ()


class _Extension(_Lenient):
    uri: str = ""
    required: bool = False


class _Capabilities(_Lenient):
    streaming: bool = False
    extended_agent_card: _Flag = False
    extensions: tuple[Annotated[_Extension, BeforeValidator(_named_extension)], ...] = ()


class DeclaredInterface(_Lenient):
    url: str = ""
    protocol_binding: str = ""
    transport: str = ""
    protocol_version: str = ""
    tenant: str = ""


class CardDocument(_Lenient):
    name: str = Field(min_length=1)
    description: str = ""
    skills: tuple[Annotated[_Skill, BeforeValidator(_named_skill)], ...] = ()
    capabilities: Annotated[_Capabilities, BeforeValidator(_flags)] = _Capabilities()
    default_input_modes: _Modes = ()
    supported_interfaces: tuple[DeclaredInterface, ...] = ()
    url: str = ""
    preferred_transport: str = ""
    protocol_version: str = ""
    additional_interfaces: tuple[DeclaredInterface, ...] = ()
    supports_authenticated_extended_card: _Flag = False

    @property
    def has_extended_card(self) -> bool:
        return self.capabilities.extended_agent_card or self.supports_authenticated_extended_card

    def input_modes(self) -> tuple[str, ...]:
        """All that any of its skills takes."""
        of_skills = (mode for skill in self.skills for mode in skill.input_modes)
        return tuple(dict.fromkeys((*self.default_input_modes, *of_skills)))

    def card(self) -> Card:
        return Card(self.name, self.description, tuple(map(self._skill, self.skills)))

    def _skill(self, skill: _Skill) -> Skill:
        modes = skill.input_modes or self.default_input_modes
        # Nearly every card lists text and JSON, for a message's own parts. Only beside "any" do they single out files.
        vague = {"*/*"} if "*/*" in skill.input_modes else {"*/*", "text", "text/plain", "application/json"}
        files = tuple(mode for mode in modes if mode not in vague)
        examples = tuple(map(str, skill.examples))
        return Skill(skill.name or skill.id, skill.description, skill.tags, examples, input_modes=files)


_PART_NAMES = {
    "CardDocument": "card",
    "DeclaredInterface": "interface",
    "_Capabilities": "capabilities",
    "_Extension": "extension",
    "_Skill": "skill",
}


def read_card(document: Any) -> Card:
    """A card of any version. Raises CallError naming the field at fault."""
    return parse_card(document).card()


def parse_card(document: Any) -> CardDocument:
    try:
        return CardDocument.model_validate(document)
    except ValidationError as error:
        fault = error.errors()[0]
        reason = fault["msg"].replace("tuple", "list")
        # Pydantic names the class that it wanted, which should read as a part of the card.
        if fault["type"] == "model_type":
            reason = f"input should be a valid {_PART_NAMES[fault['ctx']['class_name']]}"
        raise bad_card(".".join(map(str, fault["loc"])) or "the card", reason.lower()) from error


def bad_card(field: str, reason: str) -> CallError:
    return CallError(Failure("bad_reply", f"Its card is wrong at `{field}`: {reason}. Correct the card.", "unstarted"))
