"""The audit job on a user's own machine: a label and typed options become a report."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from dpcomp.algorithms import registry
from dpcomp.algorithms.base import Algorithm
from dpcomp.bench.audit import Report
from dpcomp.bench.programs.contestants import as_algorithm
from dpcomp.bench.programs.manifest import ONLY_1D
from dpcomp.bench.programs.package import open_package
from dpcomp.bench.programs.program import own_program
from dpcomp.bench.setting import TrialError
from dpcomp.errors import InputError
from dpcomp.jobs.contest import audit_entrant, built_in_entrants, resolve_entrant
from dpcomp.jobs.options import SEED, parse_seed
from dpcomp.jobs.typed import Parsers, TypedOptions, number


@dataclass(frozen=True)
class AuditOptions(TypedOptions):
    epsilon: float = 1.0
    effort: float = 1.0
    seed: int = SEED

    @classmethod
    def parsers(cls) -> Parsers:
        return {
            "epsilon": number("Epsilon", 1e-4, 100),
            "effort": number("The effort", 0.01, 100),
            "seed": parse_seed,
        }


def run_audit(
    label: str, options: AuditOptions, on_progress: Callable[[float], object] = lambda share: None
) -> Report:
    task, algorithm = _resolve(label)
    if task == "resampling":
        raise InputError(f"{label} is a resampler, and claims no privacy guarantee to audit.")
    try:
        return audit_entrant(task, algorithm, **vars(options), on_progress=on_progress)
    except TrialError as error:
        may_be_1d = registry.is_path(label) and task == "ranges" and "shape" in str(error)
        hint = f" {ONLY_1D}" if may_be_1d else ""
        raise InputError(f"{label} cannot be audited: {error}.{hint}") from error


def summary_of(label: str, report: Report) -> dict[str, Any]:
    """The report's single figures, as one row."""
    facts = {k: v for k, v in report.to_json().items() if not isinstance(v, list | dict)}
    return {"algorithm": label, **facts}


def _resolve(label: str) -> tuple[str, Algorithm]:
    name, texts = registry.split_label(label)
    if registry.is_path(name):
        program = own_program(open_package(name))
        return program.manifest.task, as_algorithm(program, texts)
    tasks = built_in_entrants()
    if name not in tasks:
        audited = [each for each, task in tasks.items() if task != "resampling"]
        raise InputError(
            f"There is no algorithm “{name}” to audit. Give a path, as in ./mine.py, or one of "
            f"{', '.join(audited)}."
        )
    return tasks[name], resolve_entrant(tasks[name], label)
