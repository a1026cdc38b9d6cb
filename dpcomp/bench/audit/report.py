"""What an audit found. It is stored and printed as JSON, so its keys are a lasting promise."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

from dpcomp.privacy.targets import Target

VIOLATION, NO_VIOLATION_FOUND = "violation", "no-violation-found"
SUSPECT, NOT_TESTED = "suspect", "not-tested"
HOW_TO_DECLARE = (
    'If it needs a δ, declare guarantee = "approximate" in its manifest, or "zcdp" for a ρ'
)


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


@dataclass(frozen=True)
class Tracing:
    """What replaying its steps on neighbouring inputs showed."""

    verdict: str
    pairs: int
    largest_share: float | None
    """Of the allowed loss, the most that its steps cost on any pair."""
    fault: str | None = None
    case: str | None = None
    change: str | None = None

    @property
    def sentence(self) -> str:
        if self.fault:
            return f"On {self.case}, with {self.change}, it {self.fault}."
        return (
            f"Traced on {self.pairs:,} pairs of neighbours, its steps cost at most "
            f"{self.largest_share:.0%} of what is allowed."
        )


@dataclass(frozen=True)
class Tails:
    """What the shape of its noise showed, if it claims a pure ε."""

    verdict: str
    case: str
    reason: str
    draws: int | None = None
    standard_deviation: float | None = None
    excess_kurtosis: float | None = None
    least_kurtosis: float | None = None

    @property
    def sentence(self) -> str:
        if self.verdict == NOT_TESTED:
            return f"Its tails were not judged, as {self.reason}."
        return f"In {self.draws:,} draws on {self.case}, {self.reason}."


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
    """The figures above are those of counting outputs. The next two tests have their own."""
    guarantee: str = "pure"
    delta: float = 0.0
    tracing: Tracing | None = None
    tails: Tails | None = None

    @property
    def is_violation(self) -> bool:
        return self.verdict == VIOLATION

    @property
    def has_passed(self) -> bool:
        return self.verdict == NO_VIOLATION_FOUND

    @property
    def sentence(self) -> str:
        if self.tracing and self.tracing.fault:
            return f"Violation, found by tracing its steps. {self.tracing.sentence}"
        if self.verdict == SUSPECT and self.tails:
            return (
                "Suspect: it claims a pure ε, but its noise has light tails. "
                f"{self.tails.sentence} {HOW_TO_DECLARE}."
            )
        return self.counting_sentence

    @property
    def tests(self) -> list[tuple[str, str, str]]:
        """Each one's name, verdict and sentence."""
        tracing, tails = self.tracing, self.tails
        untraced = "It does not draw its noise through DPComp, so its steps cannot be seen."
        return [
            ("Counting outputs", verdict_of(self.evidence), self.counting_sentence),
            (
                "Tracing steps",
                *((tracing.verdict, tracing.sentence) if tracing else (NOT_TESTED, untraced)),
            ),
            *([("Tails", tails.verdict, tails.sentence)] if tails else []),
        ]

    @property
    def counting_sentence(self) -> str:
        bound, allowed = self.epsilon_lower_bound, self.epsilon_allowed
        level = Target(self.delta).words(self.epsilon)
        if self.evidence.is_violation:
            digits = next(n for n in range(3, 18) if float(f"{bound:.{n}g}") > allowed)
            return (
                f"Violation: run at {level}, it has a privacy loss of at least "
                f"{bound:.{digits}g} where {allowed:g} is allowed, with {self.confidence:.0%} "
                f"confidence. The evidence is from {self.evidence.case}."
            )
        found = (
            f"No violation found in {self.runs:,} runs: at {level}, the largest loss "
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
            "tracing": stored.get("tracing") and Tracing(**stored["tracing"]),
            "tails": stored.get("tails") and Tails(**stored["tails"]),
        }
        return cls(**{**stored, **parts})


def verdict_of(evidence: Evidence) -> str:
    return VIOLATION if evidence.is_violation else NO_VIOLATION_FOUND
