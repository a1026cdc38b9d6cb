"""The options that most tasks have, with their defaults and limits."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any, Self

import pydantic

from dpcomp.algorithms import registry
from dpcomp.bench.options import Options, option
from dpcomp.errors import InputError, blame
from dpcomp.privacy.targets import PURE, Target, epsilon_for
from dpcomp.spelling import as_items, as_number, as_whole, list_text, minding_commas, number_text
from dpcomp.wording import PublicNote, counted

EPSILONS = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
TRIALS = 25
SEED = 0
LEAST_EPSILON, GREATEST_EPSILON = 1e-9, 1e9
LEAST_DELTA = 1e-30
MAX_EPSILONS = 64
MAX_ALGORITHMS = 256
MAX_TRIALS, MAX_SEED = 100_000, 2**63 - 1


def parse_algorithms(given: Any) -> tuple[str, ...]:
    labels = map(str, as_items(given))
    typed = dict.fromkeys(
        label if registry.is_program(label.partition(":")[0]) else "".join(label.split())
        for label in labels
    )
    swept = itertools.chain.from_iterable(map(registry.sweep, typed))
    chosen = list(itertools.islice(swept, MAX_ALGORITHMS + 1))
    if not 1 <= len(chosen) <= MAX_ALGORITHMS:
        raise InputError(
            f"Choose from 1 to {MAX_ALGORITHMS} algorithms, counting each combination of a sweep."
        )
    return tuple(dict.fromkeys(chosen))


def _epsilons(given: Any) -> tuple[float, ...]:
    items = as_items(given.split() if isinstance(given, str) and "," not in given else given)
    for item in items:
        if not LEAST_EPSILON <= as_number(item) <= GREATEST_EPSILON:
            raise InputError(
                f"Epsilon must be a positive number from {LEAST_EPSILON:g} to "
                f"{GREATEST_EPSILON:g}, not “{item}”. Give a list such as 0.01,0.1,1."
            )
    epsilons = sorted({as_number(item) for item in items})
    if not 1 <= len(epsilons) <= MAX_EPSILONS:
        raise InputError(f"Give from 1 to {MAX_EPSILONS} epsilons, not {len(epsilons):,}.")
    return tuple(epsilons)


parse_epsilons = minding_commas(_epsilons, whole=False)


def epsilons_text(epsilons: Iterable[float]) -> str:
    return list_text([*map(number_text, epsilons)], whole=False)


def parse_jobs(given: Any) -> int | None:
    with blame("jobs"):
        return None if given is None else as_whole(given, "The number of jobs", 1, 1024)


def parse_columns(given: Any) -> str | tuple[str, ...]:
    return given if isinstance(given, str) else tuple(map(str, as_items(given)))


def epsilons_option(default: tuple[float, ...] = EPSILONS) -> Any:
    return option(
        default,
        "The privacy levels to try. A smaller ε is more private.",
        shape="E,F,...",
        parse=parse_epsilons,
        is_essential=True,
    )


def seed_option() -> Any:
    return option(SEED, "The same seed gives the same figures.", low=0, high=MAX_SEED)


def trials_option(default: int = TRIALS) -> Any:
    return option(default, "Runs of each algorithm at each setting.", low=1, high=MAX_TRIALS)


class TrialOptions(Options):
    trials: int = trials_option()
    seed: int = seed_option()


class TaskOptions(TrialOptions):
    """The base of a task's options. Its docstring is the help of the task's command."""

    algorithms: tuple[str, ...] | None = option(
        None,
        "Names, with parameters as in name:share=0.5, or sweeps as in name:rounds=5+10. Off the "
        "site, also programs as in ./mine.py.",
        unset="all that are private",
        parse=parse_algorithms,
    )
    epsilons: tuple[float, ...] = epsilons_option()


def delta_option(default: float | None = None) -> Any:
    return option(
        default,
        "The small chance that ε does not hold, as in 1e-9. With it, Gaussian noise competes too.",
        label="Delta (δ)",
        shape="D",
        unset="" if default else "none, so ε always holds",
        parse=parse_delta,
    )


def parse_delta(given: Any) -> float:
    if (delta := as_number(given)) != 0 and not LEAST_DELTA <= delta < 1:
        raise InputError(
            f"δ must be a number from {LEAST_DELTA:g} to below 1, such as 1e-9, not “{given}”."
        )
    return delta


class DeltaOptions(Options):
    delta: float | None = delta_option()

    @property
    def privacy_target(self) -> Target:
        return Target(self.delta or 0.0)


class TargetOptions(DeltaOptions, TaskOptions):
    """For a task whose privacy target may be ε, (ε, δ) or ρ."""

    rhos: tuple[float, ...] | None = option(
        None,
        "Levels of zCDP, in place of epsilons and δ. A smaller ρ is more private.",
        label="Or rhos (ρ)",
        shape="R,S,...",
        unset="none",
        low=LEAST_EPSILON**2,
        high=GREATEST_EPSILON,
    )

    @pydantic.model_validator(mode="after")
    def _has_one_target(self) -> Self:
        usual = {name: each.default for name, each in self.declared().items()}
        has_delta = self.delta and self.delta != usual["delta"]
        if self.rhos and (has_delta or self.epsilons != usual["epsilons"]):
            raise InputError("Give either rhos, or epsilons with or without a δ.", "rhos")
        return self

    @property
    def privacy_target(self) -> Target:
        return Target(is_rho=True) if self.rhos else super().privacy_target

    @property
    def texts(self) -> dict[str, str]:
        return super().texts | ({"epsilons": "", "delta": ""} if self.rhos else {})


class SettleOptions(Options):
    settle: bool = option(
        False,
        "Give further trials to the contenders, until each is shown worse than the best or within "
        "5% of it.",
        label="Settle close contests",
    )


def target_of(options: Options) -> Target:
    return options.privacy_target if isinstance(options, DeltaOptions) else PURE


def levels_of(options: TaskOptions) -> Sequence[float]:
    """As `Target` holds them."""
    rhos = isinstance(options, TargetOptions) and options.rhos
    return sorted(map(epsilon_for, rhos)) if rhos else options.epsilons


def delta_notes(target: Target, protected: int, unit: str) -> list[str]:
    if target.delta * protected < 1:
        return []
    return [
        PublicNote(
            f"δ = {target.delta:g} is too large for {counted(protected, unit)}: it allows about "
            f"{target.delta * protected:,.0f} of them to be published outright. Choose one far "
            f"below {1 / protected:.1g}."
        )
    ]


def parse_trials(given: Any) -> int:
    return TrialOptions.parse(trials=given).trials


def parse_seed(given: Any) -> int:
    return TrialOptions.parse(seed=given).seed
