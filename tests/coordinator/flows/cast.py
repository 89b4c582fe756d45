"""Agents whose replies depend only on what they are sent, and random flows over them."""

import asyncio
import hashlib
import json
import random
import re

from moot import AgentError, Question, Reply

WORKERS = ["a", "b", "moody"]
DESKS = ["front", "middle", "back"]
NAMES = [*WORKERS, *DESKS, "bad", "lister", "judge", "asker", "hang", "router", "boss", "editor", "counter"]
CHOICES = ["c1", "c9", "no way"]
# The other agents are internal, so these are `all`.
PUBLIC = WORKERS


def roll(*texts):
    """A number made from the texts, short of any failure's wording, which is no part of what flows promise."""
    gist = [re.split("Failed|error", str(text))[0] for text in texts]
    return int(hashlib.sha256(repr(gist).encode()).hexdigest()[:6], 16)


def behave(name, text, facts=None):
    """The agent's reply, or None if it fails. `facts` is what a deciding agent is sent as data."""
    number = roll(name, text)
    if name == "bad" or (name == "moody" and number % 3 == 0):
        return None
    if name == "lister":
        return [f"x{roll(number, index):x}" for index in range(number % 4)]
    if name == "judge":
        return ["yes", " YES ", "no"][number % 3]
    if facts and facts["role"] != "merge":
        return _decide(name, text, facts)
    return f"{name[0]}{number % 4096:03x}"


def _decide(name, text, facts):
    names = [agent["name"] for agent in facts["agents"]]
    number = roll(name, text, len(facts.get("replies", facts.get("handoffs", ()))))
    if number % 7 == 0 and ("invalid" not in facts or number % 3 == 0):
        return {"agents": ["nobody"], "calls": [{"agent": "nobody", "instruction": "?"}], "handoff": "nobody"}
    picked = random.Random(number).sample(names, number % (len(names) + 1))
    if facts["role"] == "router":
        return {"agents": picked[: facts["top"]]}
    if facts["role"] == "supervisor" and picked:
        return {"calls": [{"agent": each, "instruction": f"do {number:x} as {each}"} for each in picked]}
    if facts["role"] == "supervisor":
        return {"answer": f"s{number:x}"}
    return {"handoff": picked[0], "reason": "theirs"} if picked else f"h{number:x}"


def message(name, text, facts=None):
    """A message as the tests compare it. For a deciding agent, that is the facts, whatever the prompt's words."""
    if not facts:
        return f"{name} <- {text}"
    labels = [each.get("agent", each.get("label")) for each in facts.get("replies", ())]
    return f"{name} as {facts['role']}{' again' * ('invalid' in facts)} after {labels} <- {text}"


def answer_to(question, choices=()):
    """With choices it is typed loosely, and is sometimes none of them until the question is asked again."""
    if choices:
        reason, _, question = question.partition("Which? ")
        return f" {choice_for(question).upper()}." if reason or roll(question, "slip") % 3 else "neither"
    return "yes" if roll(question) % 4 else "no"


def choice_for(question):
    return CHOICES[roll(question) % len(CHOICES)]


class Cast:
    """`messages` has one entry for each time that an agent's function ran, but for `hang`, which never replies."""

    def __init__(self):
        self.messages = []
        self.hung = 0
        self._hanging = set()
        self.agents = {name: self._agent(name) for name in NAMES}

    @property
    def members(self):
        return {name: {"python": agent, "internal": name not in PUBLIC} for name, agent in self.agents.items()}

    def _agent(self, name):
        async def agent(job):
            if name == "hang":
                return await self._hang()
            facts = job.data if name in (*DESKS, "router", "boss", "editor") else None
            text = facts["request"] if facts else job.text if job.answer is None else f"{job.answer} to {job.text}"
            self.messages.append(message(name, text, facts))
            if name == "counter":
                count = job.shared.get("count", 0) + 1
                return Reply(f"n{count}", save={"count": count})
            if name == "asker" and job.answer is None:
                return Question(text)
            if (reply := behave(name, text, facts)) is None:
                raise AgentError("out of order")
            return reply

        return agent

    async def _hang(self):
        self.hung += 1
        self._hanging.add(asyncio.current_task())
        await asyncio.Event().wait()

    async def at_rest(self):
        """Whether every call to `hang` has been canceled, or soon is."""
        return not (self._hanging and (await asyncio.wait(self._hanging, timeout=5))[1])


async def finish(team, run):
    """Answers the run's questions until it ends."""
    while run.status == "input_required":
        question = run.questions[0]
        run = await team.answer(run.run_id, answer_to(question.text, question.choices), question.id)
    return run


def shown(value):
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


# Each template and condition with its meaning, given the names in scope. A missing name raises KeyError.
TEMPLATES = {
    "<{{ input }}>": lambda names: f"<{names['input']}>",
    "{{ error.code | default('fine') }}={{ input }}": lambda names: f"{names.get('error', 'fine')}={names['input']}",
    "[{{ shared.one }}|{{ shared.count | default(0) }}]": lambda names: (
        f"[{shown(names['shared'].get('one', ''))}|{names['shared'].get('count', 0)}]"
    ),
    "{{ request }}!": lambda names: f"{names['request']}!",
    "({{ kept | default('-') }})": lambda names: f"({names.get('kept', '-')})",
    "{{ index | default('') }}:{{ input }}": lambda names: f"{names.get('index', '')}:{names['input']}",
    "{{ b | default('') }}/{{ a }}": lambda names: f"{names.get('b', '')}/{names['a']}",
}
CONDITIONS = {
    "input is matches('^.[0-7]')": lambda names: bool(re.match(".[0-7]", names["input"])),
    "input is not matches('^.[0-3]')": lambda names: not re.match(".[0-3]", names["input"]),
    "not shared.two": lambda names: not names["shared"].get("two"),
    "kept is not defined": lambda names: "kept" not in names,
    "'Failed' not in input and b is defined": lambda names: "Failed" not in names["input"] and "b" in names,
}
KINDS = [
    "call",
    "sequence",
    "parallel",
    "map",
    "route",
    "loop",
    "states",
    "supervise",
    "handoff",
    "converse",
    "approve",
    "question",
]


class Trees:
    """Random flows whose results do not depend on timing. With `waits`, some wait for timeouts, races and retries."""

    def __init__(self, seed, *, waits=True):
        self.flows = {}
        self._random = random.Random(seed)
        self._waits = waits

    def flow(self, depth, kind=None, *, people=True):
        step = self._step(depth, people, kind)
        self.flows[name := f"flow{len(self.flows)}"] = step
        return name

    def _maybe(self, chance):
        return self._random.random() < chance

    def _name(self, depth, people):
        if depth > 0 and self._maybe(0.3):
            return self.flow(depth - 1, people=people)
        return self._random.choice([*WORKERS * 3, "bad", "judge", "counter", *["asker"] * people])

    def _names(self, depth, people):
        first = self._name(depth, people)
        return [first, *self._random.sample([name for name in WORKERS if name != first], self._random.randint(1, 2))]

    def _all_or_names(self, depth, people):
        return "all" if self._maybe(0.3) else self._names(depth, people)

    def _step(self, depth, people, kind=None):
        pick = self._random.choice
        kind = kind or (pick([*KINDS, "sequence", "parallel", *["hang"] * self._waits]) if depth > 0 else "call")
        step = getattr(self, f"_{kind}" if people or kind not in ("approve", "question") else "_call")(
            depth - 1, people
        )
        for key, values in (("input", TEMPLATES), ("output", TEMPLATES), ("when", CONDITIONS), ("as", ["kept", "too"])):
            if self._maybe(0.12):
                step[key] = pick(list(values))
        if self._maybe(0.25):
            step["save"] = pick(["one", "two"])
        if self._maybe(0.15):
            step["fallback"] = self._step(depth - 1, people)
        if self._waits and self._maybe(0.01):
            step["retries"] = 1
        return step

    def _steps(self, depth, people):
        return [self._step(depth, people) for _ in range(self._random.randint(1, 3))]

    def _call(self, depth, people):
        instructions = {"instructions": self._random.choice(list(TEMPLATES))} if self._maybe(0.1) else {}
        return {"call": self._name(depth, people)} | instructions

    def _sequence(self, depth, people):
        return {"sequence": self._steps(depth, people)}

    def _fan_out(self, most):
        options = {"merge": self._random.choice(["sections", "sections", "json", "editor"])}
        if self._maybe(0.5):  # One at a time, where which branches end before the step does would be down to chance.
            options |= {"limit": 1, "race": self._maybe(0.5), "need": self._random.choice(["all", 1, most])}
        return options

    def _parallel(self, depth, people):
        if self._maybe(0.15):
            return {"parallel": "all"} | self._fan_out(len(PUBLIC))
        steps = self._steps(depth, people)
        if self._maybe(0.2):
            return {"parallel": [{"sequence": [step, "judge"]} for step in steps], "merge": "vote"}
        return {"parallel": steps} | self._fan_out(len(steps))

    def _map(self, depth, people):
        return {"sequence": ["lister", {"map": self._step(depth, people), "over": "input.data"} | self._fan_out(1)]}

    def _hang(self, depth, people):
        if self._maybe(0.5):
            return {"sequence": ["hang"], "timeout": 0.02}
        winner = {"sequence": [self._step(depth, False)], "fallback": "a", "output": "<{{ input }}>"}
        return {"parallel": ["hang", winner], "race": True}

    def _rules(self, targets):
        return [{"when": self._random.choice(list(CONDITIONS)), "to": target} for target in targets]

    def _route(self, depth, people):
        names = self._names(depth, people)
        step = {"route": names, "by": "router" if self._maybe(0.5) else self._rules(names)}
        default = {"default": self._step(depth, people)} if self._maybe(0.6) else {}
        return step | {"top": self._random.randint(1, 2)} | default

    def _until(self):
        until = {"until": self._random.choice(list(CONDITIONS))} if self._maybe(0.8) else {}
        return {"max": self._random.randint(1, 3)} | until

    def _loop(self, depth, people):
        return {"loop": self._step(depth, people)} | self._until()

    def _states(self, depth, people):
        states = {name: {"do": self._step(depth, people)} for name in ("one", "two", "end")}
        states["one"]["next"] = [*self._rules(["end"]), {"to": "two"}]
        states["two"]["next"] = self._rules(["end", "one"])
        return {"states": states, "max": 4}

    def _supervise(self, depth, people):
        return {"supervise": self._all_or_names(depth, people), "by": "boss", "max": self._random.randint(1, 3)}

    def _handoff(self, depth, people):
        return {"handoff": self._random.sample(DESKS, self._random.randint(2, 3)), "max": self._random.randint(1, 3)}

    def _converse(self, depth, people):
        return {"converse": self._all_or_names(depth, people)} | self._until()

    def _question(self, depth, people):
        template = self._random.choice(list(TEMPLATES))
        return {"question": f"Which? {template}", "choices": CHOICES} if self._maybe(0.7) else {"question": template}

    def _approve(self, depth, people):
        return {"approve": self._random.choice(list(TEMPLATES))}
