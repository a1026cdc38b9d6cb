"""Range-query experiments: what is stored about one, beside its plan."""

import dataclasses

from django.contrib.auth.models import User

from dpcomp.bench.ranges.problem import RangeProblem
from dpcomp.catalog.models import Dataset
from dpcomp.experiments.models import Experiment, load_problem
from dpcomp.experiments.submit import submit
from dpcomp.jobs.options import epsilons_text
from dpcomp.jobs.ranges import RangeJob
from dpcomp.tables.histogram import Axis


def submit_ranges(
    job: RangeJob,
    dataset: Dataset,
    owner: User | None,
    workload_file: int | None = None,
    *,
    explored: bool = False,
) -> Experiment:
    options = job.options
    return submit(
        job.plan,
        dataset,
        owner,
        options={
            **job.binning,
            "algorithms": list(job.plan.algorithms),
            "epsilons": epsilons_text(options.epsilons),
            "trials": str(options.trials),
            "seed": str(options.seed),
        },
        details={
            "axes": [dataclasses.asdict(axis) for axis in job.binned.histogram.axes],
            "workload_file": workload_file,
        },
        notes=job.notes,
        explored=explored,
    )


def axes_of(experiment: Experiment) -> tuple[Axis, ...]:
    return tuple(Axis(**axis) for axis in experiment.details["axes"])


def problem_of(experiment: Experiment) -> RangeProblem:
    problem = load_problem(experiment.problem_id)
    assert isinstance(problem, RangeProblem)
    return problem
