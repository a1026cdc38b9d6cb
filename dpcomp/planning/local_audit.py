"""The audit on a user's own machine: a label and typed options become a report."""

from collections.abc import Callable
from typing import Any

from dpcomp.algorithms import registry
from dpcomp.algorithms.base import Algorithm
from dpcomp.bench.audit import Report
from dpcomp.bench.audit.report import NOT_TESTED
from dpcomp.bench.options import Options, option
from dpcomp.bench.programs.manifest import ONLY_1D
from dpcomp.bench.programs.package import open_package
from dpcomp.bench.programs.program import own_program
from dpcomp.bench.programs.submitted import as_algorithm
from dpcomp.bench.setting import TrialError
from dpcomp.bench.task import get_task
from dpcomp.errors import InputError
from dpcomp.planning.common_options import parse_delta, seed_option
from dpcomp.planning.contestants import (
    audit_contestant,
    built_in_contestants,
    dimensions_of,
    resolve_contestant,
)
from dpcomp.privacy.guarantees import Guarantee


class AuditOptions(Options):
    epsilon: float = option(1.0, "For the small inputs.", shape="E", low=1e-4, high=100)
    delta: float | None = option(
        None,
        "Test (ε, δ) in place of a pure ε.",
        shape="D",
        unset="none, or 1e-9 for an algorithm that declares a δ or a ρ",
        parse=parse_delta,
    )
    effort: float = option(1.0, "A factor on the number of runs.", low=0.01, high=100)
    seed: int = seed_option()


def run_audit(
    label: str, options: AuditOptions, on_progress: Callable[[float], object] = lambda share: None
) -> Report:
    task, algorithm = _resolve(label)
    if get_task(task).guarantee is Guarantee.NONE:
        raise InputError(
            f"{label} is for the task {task}, and claims no privacy guarantee to audit."
        )
    try:
        return audit_contestant(task, algorithm, **dict(options), on_progress=on_progress)
    except TrialError as error:
        may_be_1d = (
            registry.is_program(label) and dimensions_of(algorithm) and "shape" in str(error)
        )
        hint = f" {ONLY_1D}" if may_be_1d else ""
        raise InputError(f"{label} cannot be audited: {error}.{hint}") from error


def summary_of(label: str, report: Report) -> dict[str, Any]:
    """The report's single figures, as one row."""
    facts = {k: v for k, v in report.to_json().items() if not isinstance(v, list | dict)}
    others = {"tracing": report.tracing, "tails": report.tails}
    verdicts = {name: test.verdict if test else NOT_TESTED for name, test in others.items()}
    return {"algorithm": label, **facts, **verdicts}


def _resolve(label: str) -> tuple[str, Algorithm]:
    name, texts = registry.split_label(label)
    if registry.is_program(name):
        program = own_program(open_package(name))
        return program.manifest.task, as_algorithm(program, texts)
    tasks = built_in_contestants()
    if name not in tasks:
        audited = [each for each, task in tasks.items() if get_task(task).audit]
        raise InputError(
            f"There is no algorithm “{name}” to audit. Give a path, as in ./mine.py, or one of "
            f"{', '.join(audited)}."
        )
    return tasks[name], resolve_contestant(tasks[name], label)
