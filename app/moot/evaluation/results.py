"""What came of an evaluation. `moot eval --json` prints an `Evaluation`, and `--against` reads one back."""

from pydantic import BaseModel, computed_field


class CheckFailure(BaseModel):
    """`check` is the key of `expect` that was not met, or `run` if the request was refused.

    `turn` counts from 1, and is None in a case with one request.
    """

    check: str
    message: str
    turn: int | None = None

    def __str__(self) -> str:
        where = f"turn {self.turn}, " if self.turn else ""
        return f"{where}{self.check}: {self.message}"


class Attempt(BaseModel):
    """One go at a case. `runs` has a run's id for each turn, and `answer` is the last one's.

    `cost` is what the team's agents reported, in US dollars. It leaves out `judge_cost`, as `seconds` does the judging.
    `unmetered` are the agents that a `max_cost` had to count as free, because they reported no usage.
    """

    failures: list[CheckFailure] = []
    runs: list[str] = []
    answer: str = ""
    agents: list[str] = []
    seconds: float = 0
    tokens: int = 0
    cost: float = 0
    judge_cost: float = 0
    unmetered: list[str] = []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        return not self.failures


class CaseResult(BaseModel):
    """`name` is the case's own, or else its first request. It passes only if every attempt does."""

    name: str
    attempts: list[Attempt]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        return self.passes == len(self.attempts)

    @property
    def passes(self) -> int:
        return sum(attempt.passed for attempt in self.attempts)

    @property
    def seconds(self) -> float:
        return sum(attempt.seconds for attempt in self.attempts)

    @property
    def cost(self) -> float:
        return sum(attempt.cost for attempt in self.attempts)


class Evaluation(BaseModel):
    """The cases are in the order of the file. `seconds` is by the clock, and `cost` includes the judges'."""

    file: str
    seconds: float
    cases: list[CaseResult]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> int:
        return sum(case.passed for case in self.cases)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def failed(self) -> int:
        return len(self.cases) - self.passed

    @computed_field  # type: ignore[prop-decorator]
    @property
    def cost(self) -> float:
        return round(sum(attempt.cost + attempt.judge_cost for case in self.cases for attempt in case.attempts), 10)
