"""Queueing what some spots lack, and nothing that is stored or under way."""

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from django.contrib.auth.models import User
from django.db.models import Q, Sum

from dpcomp.bench.plan import Plan
from dpcomp.bench.ranges.problem import RangeProblem
from dpcomp.catalog.entrants import resolve_on_site
from dpcomp.catalog.models import Viewer
from dpcomp.experiments import control
from dpcomp.experiments.models import Batch, load_problem
from dpcomp.experiments.queue import UNFINISHED
from dpcomp.experiments.ranges import submit_ranges
from dpcomp.experiments.workloads import listed_ranges
from dpcomp.explorer.index import case_of
from dpcomp.explorer.models import Case
from dpcomp.explorer.spots import Atlas, Spot, Want, cells_in, file_of, merges_into
from dpcomp.jobs.options import Options, parse_bounds, parse_domain
from dpcomp.jobs.ranges import RangeJob, plan_ranges
from dpcomp.tables.histogram import Axis, Histogram


@dataclass(frozen=True)
class Gap:
    spot: Spot
    job: RangeJob

    def fill(self, owner: User | None) -> None:
        """Work with an owner goes ahead of the background."""
        dataset, file = self.spot.shape.dataset, file_of(self.spot.workload)
        experiment = submit_ranges(self.job, dataset, owner, file, explored=True)
        _note_declined(case_of(experiment, self.spot.shape), self.job.plan)


def find_gaps(
    atlas: Atlas, wants: Sequence[Want], options: Options, owner: User | None
) -> Iterator[Gap]:
    """`options` gives the algorithms, the trials and the seed. Raises `InputError`."""
    for want in wants:
        spot, case = want.spot, atlas.cases.get(want.spot)
        wanted = replace(options, epsilons=tuple(want.epsilons), scale=spot.scale)
        job = _plan(spot, case, wanted, atlas.viewer)
        if case:
            _note_declined(case, job.plan)
        covered = _covered(job.plan, owner)
        lacking = [(label, each) for label, each in job.plan.settings() if each.key not in covered]
        if lacking:
            algorithms = {label: each.algorithm for label, each in lacking}
            epsilons = tuple(sorted({each.epsilon for _, each in lacking if each.epsilon}))
            plan = replace(job.plan, algorithms=algorithms, epsilons=epsilons)
            yield Gap(
                spot, replace(job, plan=plan, options=replace(job.options, epsilons=epsilons))
            )
        elif not case:
            # Another dataset has the same counts. Its results only need filing under this one.
            yield Gap(spot, job)


def _plan(spot: Spot, case: Case | None, options: Options, viewer: Viewer) -> RangeJob:
    shape, file = spot.shape, file_of(spot.workload)
    workload = listed_ranges(viewer, file) if file else spot.workload
    job = plan_ranges(_histogram(spot, case), options, workload, resolve_on_site)
    # Spelt out as the command line would make the same counts from the table.
    bounds = parse_bounds(shape.bounds) if shape.bounds else None
    return replace(
        job,
        binned=replace(job.binned, columns=tuple(shape.columns)),
        options=replace(
            options, weight=shape.weight, bounds=bounds, domain=parse_domain(spot.domain)
        ),
    )


def _histogram(spot: Spot, case: Case | None) -> Histogram:
    shape = spot.shape
    if key := (case.problem_id if case else _problem_to_merge(spot)):
        problem = load_problem(key)
        assert isinstance(problem, RangeProblem)
        sides = zip(shape.axes, problem.counts.shape, strict=True)
        axes = tuple(dataclasses.replace(Axis(**axis), cells=cells) for axis, cells in sides)
        histogram = Histogram(problem.counts, axes)
    else:
        counts = shape.dataset.open()
        assert isinstance(counts, Histogram)
        histogram = counts
    return histogram.coarsened(parse_domain(spot.domain))


def _problem_to_merge(spot: Spot) -> str | None:
    """The smallest stored one whose counts give the spot's."""
    stored = spot.shape.cases.values_list("domain", "problem")
    fitting = [each for each in stored if merges_into(parse_domain(each[0]), spot.domain)]
    return min(fitting, key=lambda each: cells_in(each[0]))[1] if fitting else None


def _covered(plan: Plan, owner: User | None) -> set[str]:
    """The settings whose trials have ended, or are queued in the same way.

    The survey cannot count on what a person has queued, because they may cancel it.
    """
    priority = Batch.Priority.AWAITED if owner else Batch.Priority.BACKGROUND
    batches = Batch.objects.filter(
        Q(state__in=[Batch.State.DONE, Batch.State.FAILED])
        | Q(state__in=UNFINISHED, priority=priority),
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
