"""The examples' own experiments. They are queued in the background, and never repeated."""

from collections.abc import Callable

from dpcomp.bundled import examples
from dpcomp.bundled.table_examples import table_examples
from dpcomp.catalog.models import Dataset
from dpcomp.catalog.uploads import store_example, store_table_example
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.site_task import site_of
from dpcomp.experiments.submit import submit_run
from dpcomp.released import DEFAULT_TASK


def evaluate_examples() -> None:
    for example in examples().values():
        evaluate_by_default(store_example(example))


def evaluate_table_examples(give_way: Callable[[], None] = lambda: None) -> None:
    """That takes some seconds, so it gives way between steps."""
    for example in table_examples().values():
        give_way()
        dataset = store_table_example(example)
        for task in example.tasks:
            give_way()
            evaluate_by_default(dataset, task)


def evaluate_by_default(dataset: Dataset, task: str = DEFAULT_TASK) -> Experiment:
    site = site_of(task)
    return submit_run(site.plan(dataset, site.read_options({})), dataset, dataset.owner)
