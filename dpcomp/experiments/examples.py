"""The experiments that fill the home page."""

from dpcomp.bundled import examples
from dpcomp.catalog.uploads import store_example
from dpcomp.experiments.ranges import submit_ranges
from dpcomp.jobs.options import Options
from dpcomp.jobs.ranges import plan_ranges


def evaluate_examples() -> None:
    """Queue the default run on each example, in the background. Finished work is not repeated."""
    for example in examples().values():
        job = plan_ranges(example.histogram(), Options())
        submit_ranges(job, store_example(example), owner=None)
