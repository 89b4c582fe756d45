"""What a flow means, said plainly: one thing at a time, with no journal, no network and no Jinja."""

import json
from collections import Counter
from dataclasses import dataclass, field, replace

from tests.coordinator.flows.cast import CONDITIONS, PUBLIC, TEMPLATES, answer_to, behave, choice_for, message

# Stands for the wording of a failure.
ANY = "…"


class Failed(Exception):
    """Its argument is the error code."""


@dataclass(frozen=True)
class Said:
    text: str
    data: object = None
    partial: bool = False


@dataclass(frozen=True)
class Skipped:
    partial: bool


def of_data(data):
    return Said(json.dumps(data, ensure_ascii=False), data)


@dataclass(frozen=True)
class Place:
    memory: dict = field(default_factory=dict)
    shared: dict = field(default_factory=dict)
    names: dict = field(default_factory=dict)
    retries: int = 0
    # What the branch has come across: "skip", "reply", both or neither.
    marks: set = field(default_factory=set)


class Reference:
    """One run. A reply is `partial` if the step that gave it, or any before it that counts, left something out."""

    def __init__(self, flows, to, request):
        self._flows, self._request = flows, request
        self.messages, self.states = [], []
        place = Place()
        try:
            said = self.step(flows[to], Said(request), place)
            self.status, self.answer, self.code, self.partial = "completed", said.text, None, said.partial
        except Failed as failed:
            self.status, self.answer, self.code, self.partial = "failed", "", failed.args[0], False
        self.memory = {name: said.text for name, said in place.memory.items()}
        self.shared = place.shared

    def evaluate(self, source, given, place):
        names = {name: said.text for name, said in place.memory.items()}
        try:
            return (TEMPLATES | CONDITIONS)[source](
                names | place.names | {"request": self._request, "input": given.text, "shared": place.shared}
            )
        except KeyError:
            raise Failed("bad_flow") from None

    def step(self, step, given, place):
        step = {"call": step} if isinstance(step, str) else step
        if "save" not in step:
            return self.unsaved_step(step, given, place)
        own = replace(place, marks=set())
        said = self.unsaved_step(step, given, own)
        place.marks.update(own.marks)
        if own.marks != {"skip"}:
            place.shared[step["save"]] = _value(said)
        return said

    def unsaved_step(self, step, given, place):
        step = {key: PUBLIC if value == "all" and key != "need" else value for key, value in step.items()}
        name, before, given = step.get("as", step.get("call")), given.partial, replace(given, partial=False)
        try:
            if "when" in step and not self.evaluate(step["when"], given, place):
                place.marks.add("skip")
                return replace(given, partial=before)
            if "input" in step:
                given = Said(self.evaluate(step["input"], given, place))
            kind = getattr(self, f"_{next(iter(step))}")
            inner = replace(place, retries=step.get("retries", place.retries), marks=set())
            said = kind(step, given, inner)
            place.marks.update(inner.marks)
        except Failed as failed:
            if "fallback" not in step:
                raise
            after = replace(place, names=place.names | {"error": failed.args[0]})
            name, said = step.get("as"), self.step(step["fallback"], given, after)
        if name:
            place.memory[name] = said
        if "output" in step:
            said = Said(self.evaluate(step["output"], said, place), None, said.partial)
            place.marks.add("reply")
            if name:
                place.memory[name] = said
        return replace(said, partial=before or said.partial)

    def send(self, name, text, place, facts=None):
        if name == "hang":
            raise Failed("timeout")
        if name == "counter":
            self.messages.append(message(name, text))
            place.marks.add("reply")
            place.shared["count"] = place.shared.get("count", 0) + 1
            return Said(f"n{place.shared['count']}")
        if name == "asker":
            self.messages.append(message(name, text))
            text = f"{answer_to(text)} to {text}"
        for _ in range(place.retries + 1):
            self.messages.append(message(name, text, facts))
            if (reply := behave(name, text, facts)) is not None:
                if name not in ("router", "boss"):
                    place.marks.add("reply")
                return Said(reply) if isinstance(reply, str) else of_data(reply)
        raise Failed("agent_failed")

    def decide(self, name, given, place, role, agents, **facts):
        facts |= {"role": role, "agents": [{"name": agent} for agent in agents]}
        for again in ({}, {"invalid": True}):
            said = self.send(name, given.text, place, facts | again)
            if role == "handoff":
                place.memory[name] = said
            if "nobody" not in said.text:
                return said
        raise Failed("bad_reply")

    def branches(self, branches, place, need=0, race=False):
        """Each branch's reply or failure, as far as the step waits for them. A branch is (step, input, names)."""
        results, at_fork, shared = [], dict(place.memory), dict(place.shared)
        for step, given, names in branches:
            own = replace(
                place, memory=_Writes(at_fork), shared=_Writes(shared), names=place.names | names, marks=set()
            )
            try:
                said = self.step(step, given, own)
                results.append(Skipped(said.partial) if own.marks == {"skip"} else said)
                place.marks.update(own.marks)
            except Failed as failed:
                results.append(failed)
            for name in own.memory.written:
                place.memory[name] = own.memory[name]
            if not (race and isinstance(results[-1], Failed)):
                for key in own.shared.written:
                    place.shared[key] = own.shared[key]
            won = sum(isinstance(result, Said) for result in results)
            lost = sum(isinstance(result, Failed) for result in results)
            if need == "all":
                if lost:
                    break
            elif (race and won >= need) or (won + lost and won + len(branches) - len(results) < need):
                break
        return results

    def fan_out(self, step, given, branches, place):
        need = step.get("need", 1)
        results = self.branches(branches, place, need, step.get("race"))
        partial = any(result.partial for result in results if not isinstance(result, Failed))
        if all(isinstance(result, Skipped) for result in results):
            return replace(given, partial=partial)
        replies = [result for result in results if isinstance(result, Said)]
        failures = [result for result in results if isinstance(result, Failed)]
        if failures if need == "all" else len(replies) < need:
            raise failures[0] if failures else Failed("bad_flow")
        shown = list(zip(_labels([branch[0] for branch in branches]), results, strict=False))
        if step.get("race"):
            shown, failures = [(label, result) for label, result in shown if isinstance(result, Said)], []
        if not ("map" in step and step.get("merge") == "json"):
            shown = [(label, result) for label, result in shown if not isinstance(result, Skipped)]
        return replace(self.merge(step, given, shown, replies, place), partial=partial or bool(failures))

    def merge(self, step, given, shown, replies, place):
        method = step.get("merge", "sections")
        if method == "sections":
            return _sections(shown)
        if method == "json":
            values = {label: _value(result) for label, result in shown}
            return of_data(list(values.values()) if "map" in step else values)
        if method == "vote":
            (winner, most), *others = Counter(reply.text.strip().lower() for reply in replies).most_common()
            if others and others[0][1] == most:
                raise Failed("tie")
            return next(reply for reply in replies if reply.text.strip().lower() == winner)
        facts = {"role": "merge", "replies": [{"label": label} for label, _ in shown]}
        place.memory[method] = self.send(method, given.text, place, facts)
        return place.memory[method]

    def _call(self, step, given, place):
        if "instructions" in step:
            given = replace(given, text=f"{self.evaluate(step['instructions'], given, place).rstrip()}\n\n{given.text}")
        if step["call"] in self._flows:
            return self.step(self._flows[step["call"]], given, place)
        return self.send(step["call"], given.text, place)

    def _sequence(self, step, given, place):
        for each in step["sequence"]:
            given = self.step(each, given, place)
        return given

    def _parallel(self, step, given, place):
        steps = [each for each in step["parallel"] if each != "hang"]  # It loses every race.
        return self.fan_out(step, given, [(each, given, {}) for each in steps], place)

    def _map(self, step, given, place):
        branches = [(step["map"], Said(item), {"index": index}) for index, item in enumerate(given.data)]
        return self.fan_out(step, given, branches, place) if branches else of_data([])

    def _route(self, step, given, place):
        if step["by"] == "router":
            chosen = self.decide("router", given, place, "router", step["route"], top=step["top"]).data["agents"]
        else:
            chosen = [rule["to"] for rule in step["by"] if self.evaluate(rule["when"], given, place)][: step["top"]]
        if chosen:
            return self.fan_out(step, given, [(name, given, {}) for name in chosen], place)
        if "default" in step:
            return self.step(step["default"], given, place)
        raise Failed("no_agent")

    def _loop(self, step, given, place):
        for _ in range(step["max"]):
            given = self.step(step["loop"], given, place)
            if "until" in step and self.evaluate(step["until"], given, place):
                return given
        return replace(given, partial=True)

    def _states(self, step, given, place):
        name = next(iter(step["states"]))
        for _ in range(step["max"]):
            self.states.append(name)
            given, rules = self.step(step["states"][name]["do"], given, place), step["states"][name].get("next")
            if not rules:
                return given
            matching = [rule["to"] for rule in rules if "when" not in rule or self.evaluate(rule["when"], given, place)]
            if not matching:
                raise Failed("bad_flow")
            name = matching[0]
        raise Failed("max_reached")

    def _supervise(self, step, given, place):
        done, last, partial = [], None, False
        for _ in range(step["max"]):
            decision = self.decide("boss", given, place, "supervisor", step["supervise"], replies=done).data
            if "answer" in decision:
                place.marks.add("reply")
                return Said(decision["answer"], None, partial)
            calls = decision["calls"]
            results = self.branches([(call["agent"], Said(call["instruction"]), {}) for call in calls], place)
            done += calls
            replies = [(call["agent"], each) for call, each in zip(calls, results, strict=True) if type(each) is Said]
            last = _sections(replies) if replies else last
            partial = partial or any(each.partial for each in results if not isinstance(each, Failed))
        if last is None:
            raise Failed("max_reached")
        return replace(last, partial=True)

    def _handoff(self, step, given, place):
        holder, passes = step["handoff"][0], []
        for turn in range(step["max"]):
            others = [name for name in step["handoff"] if name != holder]
            said = self.decide(holder, given, place, "handoff", others, handoffs=range(turn))
            if not said.data:
                return said
            passes.append(f"{holder} passed this to {said.data['handoff']}: {said.data['reason']}")
            holder = said.data["handoff"]
        return Said("\n\n".join(["Nobody answered the request.", *passes]), partial=True)

    def _converse(self, step, given, place):
        unheard = {name: [("user", given)] for name in step["converse"]}
        for turn in range(step["max"]):
            speaker = step["converse"][turn % len(unheard)]
            news = unheard[speaker]
            heard = news[0][1] if len(news) == 1 else Said("\n\n".join(f"{who}: {said.text}" for who, said in news))
            given = self.step(speaker, replace(heard, partial=given.partial), place)
            unheard = {name: [] if name == speaker else [*each, (speaker, given)] for name, each in unheard.items()}
            if "until" in step and self.evaluate(step["until"], given, place):
                return given
        return replace(given, partial=True)

    def _question(self, step, given, place):
        text = self.evaluate(step["question"].removeprefix("Which? "), given, place)
        place.marks.add("reply")
        return Said(choice_for(text) if "choices" in step else answer_to(text))

    def _approve(self, step, given, place):
        if answer_to(self.evaluate(step["approve"], given, place)) != "yes":
            raise Failed("rejected")
        place.marks.add("reply")
        return given


class _Writes(dict):
    """A branch's memory or shared state, which knows what the branch wrote."""

    def __init__(self, memory):
        super().__init__(memory)
        self.written = []

    def __setitem__(self, name, said):
        super().__setitem__(name, said)
        self.written.append(name)


def _labels(steps):
    names = [step if isinstance(step, str) else step.get("as", step.get("call")) for step in steps]
    return [
        str(index) if name is None else f"{name} ({index})" if names.count(name) > 1 else name
        for index, name in enumerate(names)
    ]


def _value(result):
    if isinstance(result, Skipped):
        return None
    if isinstance(result, Failed):
        return {"error": {"code": result.args[0], "message": ANY}}
    return result.text if result.data is None else result.data


def _sections(shown):
    if len(shown) == 1:
        return shown[0][1]
    texts = [f"Failed ({each.args[0]}): {ANY}" if isinstance(each, Failed) else each.text.rstrip() for _, each in shown]
    return Said("\n\n".join(f"## {label}\n\n{text}" for (label, _), text in zip(shown, texts, strict=True)))
