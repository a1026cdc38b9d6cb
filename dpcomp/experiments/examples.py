"""The experiments that fill the home page."""

from dpcomp.bundled import examples
from dpcomp.bundled.labelled import table_examples
from dpcomp.catalog.uploads import store_example, store_table_example
from dpcomp.experiments.labelled import submit_labelled
from dpcomp.experiments.ranges import submit_ranges
from dpcomp.jobs.options import Options
from dpcomp.jobs.ranges import plan_ranges
from dpcomp.jobs.tasks import LABELLED


def evaluate_examples() -> None:
    """Queue the default run on each example, in the background. Finished work is not repeated."""
    for example in examples().values():
        job = plan_ranges(example.histogram(), Options())
        submit_ranges(job, store_example(example), owner=None)


def evaluate_table_examples() -> None:
    """The same for the labelled tables. Reading them takes some seconds."""
    for example in table_examples().values():
        dataset = store_table_example(example)
        for task in (LABELLED[name] for name in example.tasks):
            job = task.plan(example.table(), task.options(), example, with_sweeps=True)
            submit_labelled(job, dataset, owner=None)
