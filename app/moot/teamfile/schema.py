"""The team file as a JSON Schema, for editors. It is made from the models, plus the shorthands that they accept."""

from typing import Any, NoReturn

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, models_json_schema
from pydantic_core import PydanticOmit

from moot.teamfile.team import TeamSpec
from moot_agents.kinds import KINDS as AGENTS
from moot_agents.kinds.model.tools import TOOL_KINDS, TOOL_OPTIONS, NamedTool
from moot_coordinator.flows.step import KINDS as STEPS

Schema = dict[str, Any]

_TEXT: Schema = {"type": "string"}
_VARIABLE: Schema = {"type": "string", "pattern": r"\$\{"}
# Lists that may be written as their one item.
_ONE_OR_MANY = {"admins", "next", "teachers", "users", *(key for kind in AGENTS for key in kind.one_or_many_keys)}


class _Generator(GenerateJsonSchema):
    def callable_schema(self, schema: Any) -> NoReturn:
        """A function object can come only from Python."""
        raise PydanticOmit

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def team_schema() -> Schema:
    tools = [kind for kind in TOOL_KINDS if kind is not NamedTool]
    models: list[type[BaseModel]] = [TeamSpec, *AGENTS, *STEPS.values(), *tools, NamedTool, *TOOL_OPTIONS.values()]
    refs, top = models_json_schema([(model, "validation") for model in models], schema_generator=_Generator)
    ref = {model: refs[model, "validation"] for model in models}
    parts: dict[str, Schema] = top["$defs"]

    def part(model: type[BaseModel]) -> Schema:
        return parts[ref[model]["$ref"].rpartition("/")[2]]

    def named(tool: str, options: type[BaseModel]) -> Schema:
        keys = part(NamedTool)["properties"] | {"tool": {"const": tool}} | part(options).get("properties", {})
        del keys["options"]
        return {"type": "object", "properties": keys, "required": ["tool"], "additionalProperties": False}

    for kind in AGENTS:
        part(kind)["anyOf"] = [{"required": [mark]} for mark in kind.marks]
    keys = part(TeamSpec)["properties"]
    keys |= {key: {"anyOf": [keys[key], {"type": "null"}]} for key in ("agents", "flows")}
    parts["Limits"]["additionalProperties"] = False
    for key in ("when", "until", "over"):  # YAML reads `true` and `[a, b]` as values.
        for each in parts.values():
            if key in each.get("properties", {}):
                each["properties"][key] = {"type": ["string", "boolean", "array"]}
    parts |= {
        "Step": {"anyOf": [_TEXT, *(ref[kind] for kind in STEPS.values())]},
        "Agent": {"anyOf": [_TEXT, *(ref[kind] for kind in AGENTS)]},
        "SkillSpec": {"anyOf": [_TEXT, parts["SkillSpec"]]},
        "Rule": {"anyOf": [_TEXT, parts["Rule"]]},
        "State": {"anyOf": [{"type": "null"}, parts["State"]]},
        "ToolSpec": {
            "anyOf": [
                {"enum": list(TOOL_OPTIONS)},
                *(ref[kind] for kind in tools),
                *(named(tool, options) for tool, options in TOOL_OPTIONS.items()),
            ]
        },
    }
    team = parts.pop("TeamSpec") | {"title": "Moot team file", "description": "Agents, and how they work together."}
    loose: Schema = _as_typed(team | {"$defs": parts})
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **loose}


def _as_typed(schema: Any, key: str = "") -> Any:
    """Text may look like a number, and a number may be a `${VAR}`."""
    if isinstance(schema, list):
        return [_as_typed(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    schema = {name: each if name == "default" else _as_typed(each, name) for name, each in schema.items()}
    match schema.get("type"):
        case "string" if schema == _TEXT:
            return {"type": ["string", "number", "boolean"]}
        case "integer" | "number" | "boolean":
            return {"anyOf": [schema, _VARIABLE]}
        case "array" if key in _ONE_OR_MANY:
            return {"anyOf": [schema, schema["items"]]}
    return schema
