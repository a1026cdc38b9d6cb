"""Range-query experiments: what is stored about one, beside its plan."""

from dpcomp.experiments.models import Experiment, load_problem
from dpcomp.tables.histogram import Axis
from dpcomp.tasks.ranges.problem import RangeProblem


def axes_of(experiment: Experiment) -> tuple[Axis, ...]:
    return tuple(Axis(**axis) for axis in experiment.details["axes"])


def problem_of(experiment: Experiment) -> RangeProblem:
    problem = load_problem(experiment.problem_id)
    assert isinstance(problem, RangeProblem)
    return problem
