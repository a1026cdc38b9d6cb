"""Running a plan on this machine, with no database or queue."""

import itertools
from collections.abc import Callable, Iterator, Sequence

from dpcomp.bench.plan import Plan
from dpcomp.bench.results import Measured, Row, summarise
from dpcomp.bench.setting import Setting, TrialError, batch_sizes, versions
from dpcomp.bench.task import Scores, get_task

# Below this much work, starting processes costs more than it saves.
_WORTH_PROCESSES_SECONDS = 5

_Outcome = Scores | TrialError
# One algorithm's settings meet a sample together, so that what it prepares serves every epsilon.
_Part = tuple[Sequence[Setting], int, int]


def run_plan(
    plan: Plan, jobs: int | None = None, on_trials: Callable[[int], object] = lambda trials: None
) -> list[Row]:
    """Run every trial in `jobs` processes: by default one, or all cores for a long plan."""
    # Here, or every process would compile the same code.
    plan.warm_up()
    groups = [
        (label, [setting for _, setting in group])
        for label, group in itertools.groupby(plan.settings(), key=lambda pair: pair[0])
    ]
    measured = {
        setting.key: Measured(label, setting.algorithm, setting.epsilon, versions={versions()})
        for label, settings in groups
        for setting in settings
    }
    parts = [
        (settings, sample, runs)
        for _, settings in groups
        for sample, runs in enumerate(batch_sizes(plan.trials))
    ]
    finished = _run_parts(parts, jobs or _suitable_jobs(plan))
    for (settings, sample, runs), outcomes in zip(parts, finished, strict=True):
        for setting, outcome in zip(settings, outcomes, strict=True):
            if isinstance(outcome, TrialError):
                measured[setting.key].failure = str(outcome)
            else:
                measured[setting.key].batches[sample] = outcome
        on_trials(runs * len(settings))
    task = get_task(plan.problem.task_name)
    return summarise(task, list(measured.values()), resampled=plan.problem.resampled)


def _suitable_jobs(plan: Plan) -> int:
    per_trial = sum(map(plan.problem.seconds_per_trial, plan.algorithms.values()))
    is_long = per_trial * len(plan.epsilons) * plan.trials > _WORTH_PROCESSES_SECONDS
    return -1 if is_long else 1


def _run_parts(parts: Sequence[_Part], jobs: int) -> Iterator[list[_Outcome]]:
    if jobs == 1:
        yield from itertools.starmap(_run_part, parts)
        return
    import joblib  # A tenth of a second that short runs need not spend.

    in_parallel = joblib.Parallel(jobs, return_as="generator", max_nbytes=None)
    yield from in_parallel(joblib.delayed(_run_part)(*part) for part in parts)


def _run_part(settings: Sequence[Setting], sample: int, runs: int) -> list[_Outcome]:
    outcomes: list[_Outcome] = []
    for setting in settings:
        try:
            outcomes.append(setting.run_batch(sample, runs))
        except TrialError as error:
            outcomes.append(error)
    return outcomes
