"""The default experiments of datasets that come without options: examples and designs."""

from collections.abc import Callable

from dpcomp.bundled import examples
from dpcomp.bundled.labelled import table_examples
from dpcomp.catalog.models import Dataset
from dpcomp.catalog.uploads import store_example, store_table_example
from dpcomp.experiments.labelled import submit_labelled
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.ranges import submit_ranges
from dpcomp.jobs.options import Options
from dpcomp.jobs.ranges import plan_ranges
from dpcomp.jobs.tasks import LABELLED


def evaluate_examples() -> None:
    """Queue the default run on each example, in the background. Finished work is not repeated."""
    for example in examples().values():
        job = plan_ranges(example.histogram(), Options())
        submit_ranges(job, store_example(example), owner=None)


def evaluate_table_examples(give_way: Callable[[], None] = lambda: None) -> None:
    """The same for the labelled tables. That takes some seconds, so it gives way between steps."""
    for example in table_examples().values():
        give_way()
        dataset = store_table_example(example)
        for task in (LABELLED[name] for name in example.tasks):
            give_way()
            job = task.plan(example.table(), task.options(), example, with_sweeps=True)
            give_way()
            submit_labelled(job, dataset, owner=None)


def evaluate_design(dataset: Dataset) -> Experiment:
    return submit_ranges(plan_ranges(dataset.open(), Options()), dataset, dataset.owner)
