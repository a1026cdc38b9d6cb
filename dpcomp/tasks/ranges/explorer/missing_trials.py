"""Queueing what some cases lack, and nothing that is stored or under way."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from django.contrib.auth.models import User
from django.db.models import Q, Sum

from dpcomp.bench.plan import Plan
from dpcomp.catalog.models import Viewer
from dpcomp.catalog.submissions import resolve_on_site
from dpcomp.experiments import control
from dpcomp.experiments.models import Batch, load_problem
from dpcomp.experiments.queue import UNFINISHED
from dpcomp.experiments.submit import submit_run
from dpcomp.explorer.models import Case
from dpcomp.planning.histogram_options import parse_bounds, parse_domain
from dpcomp.planning.runs import RunContext
from dpcomp.tables.histogram import Axis, Histogram
from dpcomp.tasks.ranges.explorer.case_index import (
    CaseIndex,
    CaseKey,
    WantedCase,
    cells_in,
    file_of,
    merges_into,
)
from dpcomp.tasks.ranges.explorer.filing import case_of
from dpcomp.tasks.ranges.library.stored_workloads import listed_ranges
from dpcomp.tasks.ranges.options import RangeOptions
from dpcomp.tasks.ranges.plan import RangeRun, plan_ranges
from dpcomp.tasks.ranges.problem import RangeProblem


@dataclass(frozen=True)
class MissingTrials:
    case_key: CaseKey
    run: RangeRun

    def fill(self, owner: User | None) -> None:
        """Work with an owner goes ahead of the background."""
        experiment = submit_run(self.run, self.case_key.shape.dataset, owner, explored=True)
        _note_declined(case_of(experiment, self.case_key.shape), self.run.plan)


def find_missing(
    index: CaseIndex, wanted_cases: Sequence[WantedCase], options: RangeOptions, owner: User | None
) -> Iterator[MissingTrials]:
    """`options` gives the algorithms, the trials and the seed. Raises `InputError`."""
    for wanted_case in wanted_cases:
        case_key, case = wanted_case.case_key, index.cases.get(wanted_case.case_key)
        wanted = options.changed(epsilons=tuple(wanted_case.epsilons), scale=case_key.scale)
        run = _plan(case_key, case, wanted, index.viewer)
        if case:
            _note_declined(case, run.plan)
        covered = _covered(run.plan, owner)
        lacking = [(label, each) for label, each in run.plan.settings() if each.key not in covered]
        if lacking:
            algorithms = {label: each.algorithm for label, each in lacking}
            epsilons = tuple(sorted({each.epsilon for _, each in lacking if each.epsilon}))
            plan = replace(run.plan, algorithms=algorithms, epsilons=epsilons)
            narrowed = replace(run, plan=plan, options=run.options.changed(epsilons=epsilons))
            yield MissingTrials(case_key, narrowed)
        elif not case:
            # Another dataset has the same counts. Its results only need filing under this one.
            yield MissingTrials(case_key, run)


def to_settle(
    index: CaseIndex, case_key: CaseKey, epsilon: float, labels: Sequence[str], seed: int
) -> MissingTrials:
    options = RangeOptions(algorithms=tuple(labels), seed=seed, settle=True)
    wanted = options.changed(epsilons=(epsilon,), scale=case_key.scale)
    return MissingTrials(case_key, _plan(case_key, index.cases.get(case_key), wanted, index.viewer))


def _plan(case_key: CaseKey, case: Case | None, options: RangeOptions, viewer: Viewer) -> RangeRun:
    shape, file = case_key.shape, file_of(case_key.workload)
    workload = listed_ranges(viewer, file) if file else case_key.workload
    context = RunContext(_histogram(case_key, case), resolve=resolve_on_site)
    run = plan_ranges(options.changed(workload=workload), context)
    # Spelt out as the command line would make the same counts from the table.
    bounds = parse_bounds(shape.bounds) if shape.bounds else None
    return replace(
        run,
        binned=replace(run.binned, columns=tuple(shape.columns)),
        options=run.options.changed(
            weight=shape.weight, bounds=bounds, domain=parse_domain(case_key.domain)
        ),
    )


def _histogram(case_key: CaseKey, case: Case | None) -> Histogram:
    shape = case_key.shape
    if key := (case.problem_id if case else _problem_to_merge(case_key)):
        problem = load_problem(key)
        assert isinstance(problem, RangeProblem)
        sides = zip(shape.axes, problem.counts.shape, strict=True)
        axes = tuple(replace(Axis(**axis), cells=cells) for axis, cells in sides)
        histogram = Histogram(problem.counts, axes)
    else:
        counts = shape.dataset.open()
        assert isinstance(counts, Histogram)
        histogram = counts
    return histogram.coarsened(parse_domain(case_key.domain))


def _problem_to_merge(case_key: CaseKey) -> str | None:
    """The smallest stored one whose counts give this case's."""
    stored = case_key.shape.cases.values_list("domain", "problem")
    fitting = [each for each in stored if merges_into(parse_domain(each[0]), case_key.domain)]
    return min(fitting, key=lambda each: cells_in(each[0]))[1] if fitting else None


def _covered(plan: Plan, owner: User | None) -> set[str]:
    """The settings whose trials have ended, or are queued in the same way.

    The survey cannot count on what a person has queued, because they may cancel it.
    """
    batches = Batch.objects.filter(
        Q(state__in=[Batch.State.DONE, Batch.State.FAILED])
        | Q(state__in=UNFINISHED, owner__isnull=not owner),
        setting__key__in=[each.key for _, each in plan.settings()],
        sample__lt=len(plan.batch_sizes),
    )
    totals = batches.values_list("setting__key").annotate(Sum("runs"))
    return {key for key, runs in totals if runs >= plan.trials}


def _note_declined(case: Case, plan: Plan) -> None:
    if plan.declined.keys() - case.declined:
        case.declined = sorted({*case.declined, *plan.declined})
        case.save(update_fields=["declined"])


def stop_filling(owner: User) -> None:
    """Cancel all that this person's views have queued."""
    control.cancel_all(owner.experiments.filter(explored=True))
