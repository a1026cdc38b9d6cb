"""The options that a request may carry. Each is text, as on the command line."""

from typing import Any

from ninja import Field, Schema
from pydantic import create_model

from dpcomp.errors import InputError
from dpcomp.jobs.plugged import plugged_tasks
from dpcomp.jobs.reading import OVERRIDES
from dpcomp.jobs.tasks import LABELLED, LabelledTask

_FIELDS: dict[str, Any] = {
    name: (str, Field("", description=f"Reading a file: {each.meaning}"))
    for name, each in OVERRIDES.items()
}
ReadingOptions: Any = create_model("ReadingOptions", __base__=Schema, **_FIELDS)


class JobOptions(Schema):
    task: str = Field("", description="run, classify or kde. Default: classify with a target.")
    trials: str = ""
    seed: str = ""
    epsilons: str = Field("", description="run, classify: comma-separated.")

    columns: str = Field("", description="run: one or two columns, as in age,hours.")
    weight: str = Field("", description="run: the column that says how many records a row is.")
    bounds: str = Field("", description="run: LO:HI for each column. Default: from the data.")
    domain: str = Field("", description="run: cells, as in 512 or 64x64.")
    scale: str = Field("", description="run: resample to this many records.")
    workload: str = Field("", description="run: a standard name, or a shared one's key.")
    algorithms: str = Field("", description="run: comma-separated. Default: all that apply.")

    target: str = Field("", description="classify, kde: the class column.")
    ignore: str = Field("", description="classify, kde: columns that are no features.")
    features: str = Field("", description="classify, kde: learn from these columns alone.")
    split: str = Field("", description="classify, kde: a column that holds train or test.")

    folds: str = Field("", description="classify: for cross-validation.")
    taxonomy: str = Field("", description="classify: trees and bounds, as JSON text.")
    schemes: str = Field("", description="classify: clientens, curatorens, noens.")
    publisher: str = Field("", description="classify: diffgen, grid.")
    specializations: str = Field("", description="classify: how often a table is refined.")
    learner: str = Field("", description="classify: svm, tree.")
    code: str = Field("", description="classify: 1-1, 1-all, exhaustive, dense, sparse.")
    width: str = Field("", description="classify: a random code's columns.")
    zeros: str = Field("", description="classify: the sparse code's share of zeros.")
    decoding: str = Field("", description="classify: exponential, hamming.")
    classes: str = Field("", description="classify: keep this many of the largest.")
    attributes: str = Field("", description="classify: keep this many of the first.")
    size: str = Field("", description="classify: keep this many records.")

    sites: str = Field("", description="kde: numbers of simulated sites.")
    site_column: str = Field("", description="kde: a column that names each row's site.")
    kernel: str = Field("", description="kde: epanechnikov, gaussian.")
    bandwidth: str = Field("", description="kde: factors on Silverman's rule.")
    learners: str = Field("", description="kde: knn, nb, mlp.")
    test_share: str = Field("", description="kde: the share held out in each trial.")


def labelled_task(options: JobOptions) -> LabelledTask | None:
    """None stands for range queries, and for a task that another package adds."""
    tasks = dict.fromkeys(["run", *plugged_tasks()]) | {
        task.command: task for task in LABELLED.values()
    }
    name = options.task.strip().lower() or ("classify" if options.target else "run")
    if name not in tasks:
        raise InputError(f"There is no task “{name}”. Choose from {', '.join(tasks)}.", "task")
    return tasks[name]
