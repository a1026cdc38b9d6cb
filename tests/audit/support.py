"""The audit of a range algorithm or a publisher, with its task's neighbouring inputs."""

from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.bench.audit import stages
from dpcomp.bench.task import get_task


def audit(algorithm, *arguments, **options):
    task = get_task("ranges" if isinstance(algorithm, RangeAlgorithm) else "ensembles")
    return stages.audit(task.part("audit"), algorithm, *arguments, **options)
