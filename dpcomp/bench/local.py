"""Running a plan on this machine, with no database or queue."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from dpcomp.algorithms.base import Algorithm
from dpcomp.bench.plan import Plan
from dpcomp.bench.results import Measured, Row, summarise
from dpcomp.bench.setting import LimitError, Setting, TrialError, versions
from dpcomp.bench.settling import most_trials, next_round
from dpcomp.bench.task import Scores

# Below this much work, starting processes costs more than it saves.
_WORTH_PROCESSES_SECONDS = 5
# Settling usually adds this many times the first trials' work.
_SETTLING = 4

_Outcome = Scores | TrialError
# One algorithm's settings meet a sample together, so that what it prepares serves every epsilon.
_Part = tuple[Sequence[Setting], int, int, LimitError | None]


def run_plan(
    plan: Plan, jobs: int | None = None, on_trials: Callable[[int], object] = lambda trials: None
) -> list[Row]:
    """Run every trial in `jobs` processes: by default one, or all cores for a long plan."""
    # Here, or every process would compile the same code.
    plan.warm_up()
    settings, problem = {each.key: each for _, each in plan.settings()}, plan.problem
    measured = {
        each.key: Measured(
            label, each.algorithm, each.epsilon, each.conditions, versions={versions()}
        )
        for label, each in plan.settings()
    }
    most = {key: most_trials(each) for key, each in settings.items() if plan.settles}
    wanted, jobs = (
        dict.fromkeys(settings, plan.trials),
        processes_for(plan.seconds * (1 + _SETTLING * plan.settles), jobs),
    )
    while wanted:
        run_round([(settings[key], measured[key], n) for key, n in wanted.items()], jobs, on_trials)
        wanted = (
            next_round(problem.task, measured, most, problem.samples, plan.target) if most else {}
        )
    rows = list(measured.values())
    return summarise(problem.task, rows, problem.samples, plan.headings, plan.target)


def run_round(
    wanted: Sequence[tuple[Setting, Measured, int]], jobs: int, on_trials: Callable[[int], object]
) -> None:
    """Run the batches that each setting lacks of so many trials."""
    owed: dict[tuple[Hashable, int, int], list[tuple[Setting, Measured]]] = defaultdict(list)
    for setting, measured, trials in wanted:
        for sample, runs in enumerate(setting.problem.task.batch_sizes(trials)):
            if sample not in measured.batches:
                owed[(measured.label, measured.venue), sample, runs].append((setting, measured))
    stopped: dict[Algorithm, LimitError] = {}
    # Lazily, so that a part learns of the limits passed before it.
    asked = (
        ([setting for setting, _ in pairs], sample, runs, stopped.get(pairs[0][0].algorithm))
        for (_, sample, runs), pairs in owed.items()
    )
    for ((_, sample, runs), pairs), outcomes in zip(
        owed.items(), run_parts(asked, jobs), strict=True
    ):
        for (setting, measured), outcome in zip(pairs, outcomes, strict=True):
            if isinstance(outcome, LimitError):
                stopped[setting.algorithm] = outcome
            if isinstance(outcome, TrialError):
                measured.failure = str(outcome)
            else:
                measured.batches[sample] = outcome
        on_trials(runs * len(pairs))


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
