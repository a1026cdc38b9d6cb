"""What a task gives so that DPComp can advise on it. `bench/advice` has the search."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from dpcomp.algorithms import registry
from dpcomp.bench.advice.trials import Runner
from dpcomp.bench.options import Option, Options, option
from dpcomp.bench.programs.submitted import resolve_local
from dpcomp.bench.task import get_task, installed_tasks
from dpcomp.errors import InputError
from dpcomp.planning.common_options import (
    GREATEST_EPSILON,
    LEAST_EPSILON,
    MAX_TRIALS,
    epsilons_text,
    parse_epsilons,
)
from dpcomp.planning.runs import PlannedRun, RunContext
from dpcomp.planning.sources import open_source
from dpcomp.privacy.targets import Target
from dpcomp.released import DEFAULT_TASK, task_of

Answer = dict[str, Any]
"""As `dpcomp recommend` prints it in JSON. It has a `message`, `candidates` and `notes`."""
NOT_PRIVATE = "This advice was computed from the data, so it is not itself private."


@dataclass(frozen=True)
class Adviser:
    options: type[Options]
    plan: Callable[[Any, RunContext], tuple[Any, PlannedRun]]
    """From the options to a consultation, and to the run that the same options ask for."""
    advise: Callable[[Any, Runner], Answer]
    """Answers a consultation."""
    headings: Mapping[str, str]
    """The figures of a candidate that a table shows."""


def adviser_of(task: str | None) -> Adviser:
    found = get_task(task_of((task or DEFAULT_TASK).strip().lower()))
    if not isinstance(adviser := found.part("adviser"), Adviser):
        offer = ", ".join(name for name, each in installed_tasks().items() if each.adviser)
        raise InputError(f"The task {found.name} has no adviser. Choose from {offer}.", "task")
    return adviser


def options_of_advisers() -> dict[str, Option]:
    """Where two tasks have one of the same name, the first's."""
    declared: dict[str, Option] = {}
    for task in installed_tasks().values():
        if adviser := task.part("adviser"):
            declared |= {k: x for k, x in adviser.options.declared().items() if k not in declared}
    return declared


def consult_local(
    source: Any, reading: Any, given: dict[str, Any]
) -> tuple[Adviser, Any, PlannedRun]:
    """For a command or a Python call. `given` may name a `task`."""
    adviser = adviser_of(given.pop("task", None))
    options = adviser.options.parse_local(**given)
    context = RunContext(open_source(source, reading), resolve=resolve_local)
    return adviser, *adviser.plan(options, context)


def epsilon_option() -> Any:
    return option(
        None,
        "In place of an error: find the best algorithms at this level of privacy.",
        label="Or: I have this epsilon",
        shape="E",
        low=LEAST_EPSILON,
        high=GREATEST_EPSILON,
        is_essential=True,
    )


def for_release_option() -> Any:
    return option(
        False,
        "Try only the algorithms that dpcomp release can run.",
        label="For a real release",
        is_essential=True,
    )


def admitted(task: str, names: Iterable[str], target: Target) -> tuple[str, ...]:
    return tuple(name for name in names if target.admits(registry.installed(task)[name].guarantee))


def suggested_release(
    task: str, source: str, options: Mapping[str, Any], details: Mapping[str, Any], answer: Answer
) -> dict[str, Any] | None:
    suggest = get_task(task).part("release")
    is_wanted = suggest and answer["reachable"]
    return suggest(source, options, details, answer["candidates"]) if is_wanted else None


def searched_option(usual: tuple[float, float]) -> Any:
    return option(
        None,
        "The greatest epsilon to search, or both ends.",
        label="Epsilons to search",
        shape="[LO,]HI",
        unset=epsilons_text(usual),
        parse=parse_epsilons,
    )


def searched_ends(options: Any, usual: tuple[float, float]) -> tuple[float, float]:
    if options.epsilon is not None and options.epsilons:
        raise InputError("With one epsilon, there is no range to search.", "epsilons")
    ends = options.epsilons or usual
    return ends[0] if len(ends) > 1 else min(usual[0], ends[0]), ends[-1]


def confirming_option(least: int) -> Any:
    help = "Fresh trials to confirm the advice with."
    return option(None, help, unset=f"at least {least}", low=1, high=MAX_TRIALS)


def program_notes(labels: Iterable[str]) -> list[str]:
    has_program = any(registry.is_program(label.partition(":")[0]) for label in labels)
    return ["Good accuracy never shows privacy. Test a program with dpcomp audit."] * has_program
