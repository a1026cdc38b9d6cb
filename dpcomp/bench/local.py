"""Running a plan on this machine, with no database or queue."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence

from dpcomp.algorithms.base import Algorithm
from dpcomp.bench.plan import Plan
from dpcomp.bench.results import Measured, Row, summarise
from dpcomp.bench.setting import LimitError, Setting, TrialError, versions
from dpcomp.bench.task import Scores

# Below this much work, starting processes costs more than it saves.
_WORTH_PROCESSES_SECONDS = 5

_Outcome = Scores | TrialError
# One algorithm's settings meet a sample together, so that what it prepares serves every epsilon.
_Part = tuple[Sequence[Setting], int, int, LimitError | None]


def run_plan(
    plan: Plan, jobs: int | None = None, on_trials: Callable[[int], object] = lambda trials: None
) -> list[Row]:
    """Run every trial in `jobs` processes: by default one, or all cores for a long plan."""
    # Here, or every process would compile the same code.
    plan.warm_up()
    groups = [
        (label, [setting for _, setting in group])
        for (label, _), group in itertools.groupby(
            plan.settings(), key=lambda pair: (pair[0], pair[1].conditions)
        )
    ]
    measured = {
        setting.key: Measured(
            label, setting.algorithm, setting.epsilon, setting.conditions, versions={versions()}
        )
        for label, settings in groups
        for setting in settings
    }
    parts = [
        (settings, sample, runs)
        for _, settings in groups
        for sample, runs in enumerate(plan.batch_sizes)
    ]
    stopped: dict[Algorithm, LimitError] = {}
    # Lazily, so that a part learns of the limits passed before it.
    asked = ((*part, stopped.get(part[0][0].algorithm)) for part in parts)
    finished = run_parts(asked, processes_for(plan.seconds, jobs))
    for (settings, sample, runs), outcomes in zip(parts, finished, strict=True):
        for setting, outcome in zip(settings, outcomes, strict=True):
            if isinstance(outcome, LimitError):
                stopped[setting.algorithm] = outcome
            if isinstance(outcome, TrialError):
                measured[setting.key].failure = str(outcome)
            else:
                measured[setting.key].batches[sample] = outcome
        on_trials(runs * len(settings))
    problem = plan.problem
    return summarise(
        problem.task, list(measured.values()), problem.samples, plan.headings, plan.target
    )


def processes_for(seconds: float, jobs: int | None) -> int:
    """What the user asked for, or else all cores (-1) for long work."""
    return jobs or (-1 if seconds > _WORTH_PROCESSES_SECONDS else 1)


def run_parts(parts: Iterable[_Part], jobs: int) -> Iterator[list[_Outcome]]:
    if jobs == 1:
        yield from itertools.starmap(_run_part, parts)
        return
    import joblib  # A tenth of a second that short runs need not spend.

    in_parallel = joblib.Parallel(jobs, return_as="generator", max_nbytes=None)
    yield from in_parallel(joblib.delayed(_run_part)(*part) for part in parts)


def _run_part(
    settings: Sequence[Setting], sample: int, runs: int, stopped: LimitError | None
) -> list[_Outcome]:
    outcomes: list[_Outcome] = []
    for setting in settings:
        try:
            outcomes.append(stopped or setting.run_batch(sample, runs))
        except LimitError as error:
            outcomes.append(stopped := error)
        except TrialError as error:
            outcomes.append(error)
    return outcomes
