"""From samples to the cells of a table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from benchmarks.overhead.load import Sample

Figure = Callable[[Sequence[Sample]], float]


def cpu_ms(samples: Sequence[Sample]) -> float:
    """For one unit, over all rounds: a median would leave out rare costs, such as a full garbage collection."""
    return 1000 * sum(each.cpu_seconds for each in samples) / sum(each.units for each in samples)


def rate(samples: Sequence[Sample]) -> float:
    return sum(each.units for each in samples) / sum(each.seconds for each in samples)


@dataclass(frozen=True)
class Ratio:
    value: float
    by_round: Sequence[float]

    @classmethod
    def of(cls, figure: Figure, these: Sequence[Sample], base: Sequence[Sample]) -> "Ratio":
        pairs = zip(these, base, strict=True)
        return cls(figure(these) / figure(base), [figure([this]) / figure([other]) for this, other in pairs])

    def __str__(self) -> str:
        spread = f" ({min(self.by_round):.2f} to {max(self.by_round):.2f})" if len(self.by_round) > 1 else ""
        return f"{self.value:.2f}{spread}"

    def at_most(self, target: float) -> str:
        return f"at most {target}: {verdict(self.value <= target)}"

    def at_least(self, target: float) -> str:
        return f"at least {target}: {verdict(self.value >= target)}"


def verdict(met: bool) -> str:
    return "met" if met else "missed"
