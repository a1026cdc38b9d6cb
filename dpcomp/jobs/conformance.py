"""Whether a program keeps to the protocol, on awkward problems and on the benchmark's own."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from dpcomp.algorithms.noise import Floats, Noise, Stream
from dpcomp.algorithms.publishing.common.base import Publisher
from dpcomp.algorithms.records import Attribute, Records
from dpcomp.bench.ensembles.problem import EnsembleProblem
from dpcomp.bench.programs.contestants import Submitted
from dpcomp.bench.programs.manifest import ONLY_1D
from dpcomp.bench.ranges.problem import RangeProblem
from dpcomp.bench.ranges.workloads import default_workload, standard_workload
from dpcomp.bench.resampling.problem import ResamplingProblem
from dpcomp.bench.setting import TrialError
from dpcomp.bench.task import Problem, get_task
from dpcomp.jobs.standard import SEED, Case

_TRIALS = 16
_AWKWARD_COUNTS = {
    "5 cells": [3, 0, 41, 7, 1],
    "1 cell": [7],
    "8 cells with no records": [0] * 8,
    "3 × 5 cells": [[4, 0, 0, 9, 2], [0, 0, 30, 1, 1], [5, 5, 0, 0, 8]],
    "1 × 7 cells": [[2, 0, 0, 6, 1, 0, 3]],
}
_AWKWARD_ATTRIBUTES = (Attribute(0, 10), Attribute(0, 3, ((0, 1, 2, 3),)))

_Run = Callable[[Noise], list[Floats]]


def check_conformance(
    algorithm: Submitted, cases: Sequence[Case], on_progress: Callable[[float], object]
) -> None:
    """Raises TrialError at the first fault.

    The audit asks for many trials at once and the benchmark for few. It says something about the
    benchmark's trials only if an output depends on the request and the seed alone. So each problem
    is put twice, in both manners and to different launches.
    """
    runs = dict(_awkward(algorithm))
    runs |= {case.title: _on(algorithm, case.problem, case.epsilon) for case in cases}
    few = range(_TRIALS - get_task(algorithm.program.manifest.task).runs_per_sample, _TRIALS)
    outputs = {}
    for number, (title, run) in enumerate(runs.items()):
        outputs[title] = _attempt(title, run, few)
        on_progress(number / len(runs) / 3)
    algorithm.program.close()
    for number, (title, run) in enumerate(runs.items()):
        again = _attempt(title, run, range(_TRIALS))[few.start :]
        if not all(map(np.array_equal, outputs[title], again)):
            raise TrialError(
                f"on {title}, one seed gave two different outputs. Draw all randomness from the "
                "trial's seed (in Python, from rng), and keep no state between trials"
            )
        on_progress((1 + 2 * number / len(runs)) / 3)


def _attempt(title: str, run: _Run, trials: range) -> list[Floats]:
    try:
        return run(Noise(Stream(np.random.default_rng(trial)) for trial in trials))
    except TrialError as error:
        # The 1D problems come first, and have passed.
        hint = f". {ONLY_1D}".removesuffix(".") if title == "3 × 5 cells" else ""
        raise TrialError(f"on {title}, {error}{hint}") from error


def _awkward(algorithm: Submitted) -> Iterator[tuple[str, _Run]]:
    manifest = algorithm.program.manifest
    if isinstance(algorithm, Publisher):
        values, labels = np.array([[0, 2.5, 10], [2, 0, 0]]), np.array([0, 2, 2])
        records = Records(_AWKWARD_ATTRIBUTES, 3, values, labels)
        yield "a table of 3 records", _publishing(algorithm, records, 1.0)
        yield "an empty table", _publishing(algorithm, records.take(labels[:0]), 1.0)
    elif manifest.task == RangeProblem.task_name:
        for title, cells in _AWKWARD_COUNTS.items():
            if (counts := np.array(cells)).ndim in manifest.dimensions:
                workload = standard_workload(default_workload(counts.shape), counts.shape)
                yield title, _on(algorithm, RangeProblem(counts, workload), 1.0)


def _on(algorithm: Submitted, problem: Problem, epsilon: float | None) -> _Run:
    if isinstance(problem, RangeProblem):
        return lambda noise: [*problem.release(algorithm, epsilon, problem.sample(SEED, 0), noise)]
    if isinstance(problem, ResamplingProblem):
        sample = problem.sample(SEED, 0)
        return lambda noise: [problem.release(algorithm, sample, s.coins).values for s in noise]
    assert isinstance(problem, EnsembleProblem) and isinstance(algorithm, Publisher) and epsilon
    return _publishing(algorithm, problem.split(SEED, 0)[0], epsilon)


def _publishing(publisher: Publisher, records: Records, epsilon: float) -> _Run:
    return lambda noise: [
        np.concatenate([*table.cut.edges, table.counts.ravel()])
        for table in publisher.publish_each(records, epsilon, noise)
    ]
