"""Whether a program keeps to the protocol, on awkward problems and on the benchmark's own."""

import functools
from collections.abc import Callable, Sequence

import numpy as np

from dpcomp.bench.programs.submitted import Submitted, Trials
from dpcomp.bench.setting import TrialError
from dpcomp.bench.task import get_task
from dpcomp.planning.benchmarks import BenchmarkCase
from dpcomp.privacy.noise import Floats, Noise, Stream
from dpcomp.privacy.targets import PURE

_TRIALS = 16


def check_conformance(
    algorithm: Submitted, cases: Sequence[BenchmarkCase], on_progress: Callable[[float], object]
) -> None:
    """Raises TrialError at the first fault.

    The audit asks for many trials at once and the benchmark for few. It says something about the
    benchmark's trials only if an output depends on the request and the seed alone. So each problem
    is put twice, in both manners and to different launches.
    """
    task = get_task(algorithm.program.manifest.task)
    runs: dict[str, Trials] = dict(task.part("submissions").awkward(algorithm))
    for case in cases:
        allowance = case.epsilon and PURE.allowance(algorithm.guarantee, case.epsilon)
        runs[case.title] = functools.partial(case.problem.outputs, algorithm, allowance)
    few = range(max(0, _TRIALS - task.runs_per_sample), _TRIALS)
    outputs = {}
    for number, (title, run) in enumerate(runs.items()):
        outputs[title] = _attempt(title, run, few)
        on_progress(number / len(runs) / 3)
    if not algorithm.is_seeded:
        return
    algorithm.program.close()
    for number, (title, run) in enumerate(runs.items()):
        again = _attempt(title, run, range(_TRIALS))[few.start :]
        if not all(map(np.array_equal, outputs[title], again)):
            raise TrialError(
                f"on {title}, one seed gave two different outputs. Draw all randomness from the "
                "trial's seed (in Python, from rng), and keep no state between trials. If that "
                "cannot be, declare seeded as false"
            )
        on_progress((1 + 2 * number / len(runs)) / 3)


def _attempt(title: str, run: Trials, trials: range) -> Sequence[Floats]:
    try:
        return run(Noise(Stream(np.random.default_rng(trial)) for trial in trials))
    except TrialError as error:
        raise TrialError(f"on {title}, {error}") from error
