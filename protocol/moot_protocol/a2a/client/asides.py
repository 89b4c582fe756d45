"""Telling what an agent says on the way from its answer: reasoning, tool calls, progress and closing words.

A2A has no field for these, so each framework marks them in its own way, or not at all.
"""

import re

from moot_protocol.a2a.parts import Json, parts_of

# A framework puts its own name first, as in ADK's `adk_thought` and Agno's `agno_content_category`.
_REASONING_FLAG = re.compile(r"(.*[_./])?(is)?(thought|thinking|reasoning)", re.IGNORECASE)
_KIND_KEY = re.compile(r".*(type|kind|category)", re.IGNORECASE)
# As `enable_thinking` and `model_type` do, these tell how the answer was made or what it is about.
_SETTING = re.compile(r"(enable|use|used|with|has|include|show|supports?|extended|model|report|task)_", re.IGNORECASE)
_REASONING_NAME = re.compile(r"((agent|model)[ _-])?(thoughts?|thinking|reasoning)", re.IGNORECASE)
_REASONING = re.compile(r"thought|thinking|reasoning([_-]\w+)?|progress", re.IGNORECASE)
_TOOL_USE = re.compile(
    r"(application/vnd\.\w+\.)?(tool|function)[_-]?(call|use|result|response)s?(\+json)?"
    r"|executable_code|code_execution_result",
    re.IGNORECASE,
)
_THINKING = re.compile(
    r"\A\s*<(think|thinking|thought|reasoning)>.*?(</\1>\s*|\Z)"
    r"|\A(?:(?!<think>|```).)*?(?<! )</think>\n\s*",  # Many chat templates put the opening tag in the prompt.
    re.DOTALL,
)
_OPENINGS_OF_TAGS = {tag[:length] for tag in ("<think", "<thoug", "<reaso") for length in range(7)}
_PROGRESS = re.compile(
    r"(\w+ing|let me|one moment|please wait)\b[^\n.]{0,100}(\.\.\.|…)"
    r"|(thinking|working|processing|searching|looking|loading|starting|running|generating)"
    r"( (on )?(it|(the |your |a )?(request|task|response|answer)))?[.!]?"
    r"|step \d+( of |/)\d+|(task )?(started|submitted|received|in progress)[.!]?|task accepted[.!]?"
    r"|(one moment|please wait)[.!]?",
    re.IGNORECASE,
)
_SIGN_OFF = re.compile(
    r"([✅✓✔] ?)?(the )?(task|request|run|execution|processing|response|stream|agent) (has |has been |was |is )?"
    r"(completed?|finished|done|ended)( successfully)?[.!]?|\[DONE\]",
    re.IGNORECASE,
)
_DONE = re.compile(
    r"([✅✓✔] ?)?((all )?done|completed?|finished|success|fertig|erledigt|terminé|listo|completado|concluído|готово"
    r"|(任务)?已?完成|完了|완료)( successfully)?[.!。！]?",
    re.IGNORECASE,
)
_TRAILS_OFF = re.compile(r"[^\n.!?。]{1,80}(\.\.\.|…+)")
# "Sending the mail." tells of work, and "Shipping takes 3 days." is a statement.
_ACTIVITY = re.compile(
    r"\w+ing ((the|an?|your|it|up|for|to|on|with) (?!.*\b(is|are|was|takes|costs)\b).*|\w.*(?<![.!]))|正在.*",
    re.IGNORECASE,
)


def spoken_parts(holder: Json) -> list[Json]:
    """The parts of a message or artifact, less its reasoning and its use of tools."""
    if is_marked(holder):
        return []
    return [part for part in parts_of(holder) if not (is_marked(part) or _is_tool_use(part))]


def is_marked(holder: Json) -> bool:
    """Whether the metadata of a part, message, artifact or event says that it is no part of the answer."""
    if holder.get("thought") is True:
        return True
    if not holder.get("metadata"):
        return False
    metadata = _metadata(holder)
    flags = [key for key, value in metadata.items() if value is True or value == "true"]
    if any(map(_REASONING_FLAG.fullmatch, flags)):
        return True
    return any(_REASONING.fullmatch(kind) or _TOOL_USE.fullmatch(kind) for kind in _kinds(metadata))


def names_reasoning(name: str) -> bool:
    return bool(_REASONING_NAME.fullmatch(name))


def uses_a_tool(holder: Json) -> bool:
    return any(map(_is_tool_use, parts_of(holder)))


def without_thinking(text: str) -> str:
    """Many open models begin with their reasoning in tags, which their agent passes on."""
    if "<" not in text:
        return text
    return _THINKING.sub("", text)


def may_be_thinking(opening: str) -> bool:
    return opening.lstrip()[:6] in _OPENINGS_OF_TAGS


def is_progress(text: str) -> bool:
    """Such as "Generating response..."."""
    return bool(_PROGRESS.fullmatch(text.strip()))


def trails_off(text: str) -> bool:
    """A short line that ends in an ellipsis, as a note of progress does in any language."""
    return bool(_TRAILS_OFF.fullmatch(text.strip()))


def is_activity(text: str) -> bool:
    """Such as "Sending the mail", which is an answer only where there is no other."""
    return bool(_ACTIVITY.fullmatch(text.strip()[:200]))


def is_sign_off(text: str) -> bool:
    """Such as "Task completed", which only repeats the task's state."""
    return bool(_SIGN_OFF.fullmatch(text.strip()))


def is_done(text: str) -> bool:
    """Such as "Done.", which is an answer only where there is no other."""
    return bool(_DONE.fullmatch(text.strip()))


def _is_tool_use(part: Json) -> bool:
    if part.keys() == {"text"}:
        return False
    kinds = [*_kinds(_metadata(part)), str(part.get("mediaType"))]
    data = part.get("data")
    if isinstance(data, dict) and data.keys() == {"data"}:  # As 0.3 over REST wraps it.
        data = data["data"]
    if isinstance(data, dict):
        if data.keys() == {"tool_results"}:  # LangGraph's.
            return True
        if data.keys() & {"tool_name", "toolName", "tool_call_id", "toolCallId"}:  # BeeAI's, and the AI SDK's.
            kinds.append(str(data.get("type")))
    return any(map(_TOOL_USE.fullmatch, kinds))


def _metadata(holder: Json) -> Json:
    metadata = holder.get("metadata")
    if not isinstance(metadata, dict):
        return {}
    return {key: value for key, value in metadata.items() if not _SETTING.match(key)}


def _kinds(metadata: Json) -> list[str]:
    return [value for key, value in metadata.items() if isinstance(value, str) and _KIND_KEY.fullmatch(key)]
