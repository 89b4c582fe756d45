"""What the analyst keeps of a thread, and how a new message bears on it."""

import re
from dataclasses import dataclass, field, replace

_FOLLOW_UP = re.compile(r"(?i)(?:(?:and|now|what about|how about|same|just|only)\b[\s,]*)+|(?=excluding|except)")
_STARTS_AFRESH = re.compile(r"(?i)\b(?:all|overall|altogether|in total|grand total)\b")
_FRAGMENT = re.compile(r"(?i)(?:by|per|for|in)\s(?!.*\b(?:what|how|which|who|total|average|top)\b)")
_MOST_TURNS = 20


@dataclass(frozen=True)
class Memory:
    """`turns` are a question and its follow-ups. `asked` is the analyst's own open question, with its `options`."""

    turns: list[str] = field(default_factory=list)
    file: str | None = None
    choices: dict[str, str] = field(default_factory=dict)
    asked: str | None = None
    options: list[str] = field(default_factory=list)

    def settled_by(self, message: str) -> "Memory | None":
        """The message may be an option, its number, or words that only one option has."""
        if not self.asked:
            return None
        said = re.sub(r"(?i)^(?:use|i mean|i meant|by)\s+|\s+column$", "", message.strip(" .!`'\"\n")).casefold()
        chosen = [option for option in self.options if option == message.strip()]
        chosen = chosen or [
            option for option in self.options if said in (option.casefold(), f"the {option}".casefold())
        ]
        if not chosen and said in map(str, range(1, len(self.options) + 1)):
            chosen = [self.options[int(said) - 1]]
        if not chosen and said == "yes" and len(self.options) == 1:
            chosen = self.options
        words = set(re.findall(r"[^\W_]+", said))
        if not chosen and words - {"the", "a", "of", "for"}:
            chosen = [option for option in self.options if words <= set(re.findall(r"[^\W_]+", option.casefold()))]
        if len(chosen) != 1:
            return None
        return replace(self, choices=self.choices | {self.asked: chosen[0]}, asked=None, options=[])

    def restarted_by(self, message: str, file: str | None) -> "Memory":
        lead = _FOLLOW_UP.match(message)
        return Memory([message[lead.end() if lead and self.turns else 0 :]], file)

    def followed_by(self, message: str) -> "Memory | None":
        if _STARTS_AFRESH.search(message):
            return None
        lead = _FOLLOW_UP.match(message)
        if not (0 < len(self.turns) < _MOST_TURNS and (lead or _FRAGMENT.match(message))):
            return None
        return replace(self, turns=[*self.turns, message[lead.end() if lead else 0 :]], asked=None, options=[])
