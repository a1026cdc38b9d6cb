"""Experiments on labelled tables: what is stored about one, and its companions."""

from django.contrib.auth.models import User
from django.db import transaction

from dpcomp.catalog.models import Dataset
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.submit import MAX_SECONDS, MAX_TOTAL_TRIALS, submit
from dpcomp.jobs.labelled import LabelledJob
from dpcomp.tables.taxonomy import Tree
from dpcomp.wording import PublicNote

# All of an experiment's companions together stay within the limits of one experiment.
_MOST_COMPANIONS = 8


@transaction.atomic
def submit_labelled(job: LabelledJob, dataset: Dataset, owner: User | None) -> Experiment:
    data = job.labelled
    costly = [
        name
        for name, plan in job.sweeps.items()
        if plan.seconds > MAX_SECONDS / _MOST_COMPANIONS
        or plan.total_trials > MAX_TOTAL_TRIALS / _MOST_COMPANIONS
    ]
    skipped = f"These comparisons would take too long here, and are left out: {', '.join(costly)}."
    details = {
        "target": data.target,
        "records": len(data.records),
        "classes": data.classes,
        "class_sizes": data.records.class_sizes.tolist(),
        "features": [
            {"name": name, "tree": tree and [tree.leaves, list(tree.nodes.items())]}
            for name, tree in data.features.items()
        ],
    }
    notes = [*job.notes, PublicNote(skipped)] if costly else job.notes
    lead = submit(
        job.plan, dataset, owner, options=job.stored_options, details=details, notes=notes
    )
    for name, plan in job.sweeps.items():
        if name not in costly:
            varies, notes = {"varies": name}, [*map(PublicNote, plan.notes)]
            submit(plan, dataset, owner, options=varies, details={}, notes=notes, lead=lead)
    return lead


def companions_of(experiment: Experiment) -> dict[str, Experiment]:
    return {each.options["varies"]: each for each in experiment.companions.order_by("pk")}


def features_of(experiment: Experiment) -> dict[str, Tree | None]:
    features: dict[str, Tree | None] = {}
    for feature in experiment.details["features"]:
        leaves, nodes = feature["tree"] or ((), ())
        names = {tuple(edges): name for edges, name in nodes}
        features[feature["name"]] = Tree(tuple(leaves), names) if leaves else None
    return features
