"""What an audit found. It is stored and printed as JSON, so its keys are a lasting promise."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

VIOLATION, NO_VIOLATION_FOUND = "violation", "no-violation-found"


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """One try: a pair of inputs and an event, tested on fresh runs. Losses are for one record."""

    stage: str
    case: str
    epsilon: float
    epsilon_allowed: float
    epsilon_lower_bound: float
    largest_detectable: float
    smallest_detectable: float | None
    inputs: list[dict[str, Any]]
    """For each, a `description`, and its `values`, or None where it is large."""
    change: str
    changed_cells: list[dict[str, Any]]
    """Of a histogram: each `cell`, with its `counts` in the two inputs."""
    records_changed: int
    event: str
    hits: list[int]
    runs: list[int]
    plot: dict[str, Any]
    """`statistic`, `edges`, `counts` for each input, `threshold`, and the event's `side` of it."""

    @property
    def is_violation(self) -> bool:
        return self.epsilon_lower_bound > self.epsilon_allowed


@dataclass(frozen=True, kw_only=True)
class StageSummary:
    """The figures are those of the stage's strongest try."""

    stage: str
    cases: int
    pairs: int
    tries: int
    runs: int
    verdict: str
    case: str
    epsilon: float
    epsilon_allowed: float
    epsilon_lower_bound: float


@dataclass(frozen=True, kw_only=True)
class Report:
    verdict: str
    epsilon_lower_bound: float
    confidence: float
    epsilon: float
    """The epsilon of the evidence, to which every loss at this level refers."""
    epsilon_allowed: float
    epsilon_requested: float
    largest_detectable: float
    """The bound if the event had told the inputs apart in every run."""
    smallest_detectable: float | None
    """Roughly the least loss of a Laplace mechanism that is caught. None if none could be."""
    neighbours: str
    runs: int
    seed: int
    effort: float
    stages: list[StageSummary]
    evidence: Evidence

    @property
    def is_violation(self) -> bool:
        return self.verdict == VIOLATION

    @property
    def sentence(self) -> str:
        bound, allowed = self.epsilon_lower_bound, self.epsilon_allowed
        if self.is_violation:
            digits = next(n for n in range(3, 18) if float(f"{bound:.{n}g}") > allowed)
            return (
                f"Violation: run at ε = {self.epsilon:g}, it has a privacy loss of at least "
                f"{bound:.{digits}g} where {allowed:g} is allowed, with {self.confidence:.0%} "
                f"confidence. The evidence is from {self.evidence.case}."
            )
        found = (
            f"No violation found in {self.runs:,} runs: at ε = {self.epsilon:g}, the largest loss "
            f"shown is {bound:.3g}, where {allowed:g} is allowed."
        )
        reach = f"The test could have shown a loss of up to {self.largest_detectable:.3g}"
        if self.largest_detectable <= allowed:
            return f"{found} {reach}, which is too little to find a violation at this ε."
        if self.smallest_detectable is None:
            return f"{found} {reach}."
        return (
            f"{found} {reach}, and would catch plain Laplace noise from a loss of about "
            f"{self.smallest_detectable:.3g}."
        )

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        parts: dict[str, Any] = {
            "stages": [StageSummary(**stage) for stage in stored["stages"]],
            "evidence": Evidence(**stored["evidence"]),
        }
        return cls(**{**stored, **parts})


def verdict_of(evidence: Evidence) -> str:
    return VIOLATION if evidence.is_violation else NO_VIOLATION_FOUND
