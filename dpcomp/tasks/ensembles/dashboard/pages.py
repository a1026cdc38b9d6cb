"""The classification dashboard: the schemes against epsilon, and against one choice at a time."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from dpcomp.bench.results import Row
from dpcomp.dashboard.figures.thumbnail import bars
from dpcomp.dashboard.pages import Context, nearest_epsilon
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.progress import progress_of
from dpcomp.tasks.ensembles.dashboard.figures import accuracy_figure, best_of_sweep, epsilon_figure
from dpcomp.tasks.ensembles.dashboard.form import EnsembleForm
from dpcomp.tasks.ensembles.dashboard.published_table import replay_table
from dpcomp.tasks.ensembles.dashboard.rankings import described, rankings
from dpcomp.tasks.ensembles.dashboard.views import TAXONOMY_FILE, URLS
from dpcomp.tasks.ensembles.findings import differences
from dpcomp.tasks.ensembles.plan import is_default_taxonomy
from dpcomp.tasks.ensembles.problem import EXTENT, PARAMETERS, EnsembleProblem
from dpcomp.tasks.labelled.extent import WholeTable, extent_words
from dpcomp.tasks.labelled.options import NO_TAXONOMY
from dpcomp.tasks.labelled.pages import (
    LabelledPages,
    asked_of,
    failures,
    gather,
    ranked,
    whole_table,
)
from dpcomp.tasks.labelled.words import option_words

_CELLS_SHOWN = 12
_AXES = {
    "specializations": "Specialisations",
    "publisher": "Publisher",
    "code": "Code",
    "decoding": "Decoding",
    "width": "Columns of the code",
    "zeros": "Share of zeros",
}


class EnsemblePages(LabelledPages):
    folder, forms, urls = "ensembles", [EnsembleForm], [*LabelledPages.urls, *URLS]
    examples_heading = "private classification"
    examples_caption = (
        "A curator publishes noisy tables, and a client learns from them. Who should split the "
        "classes into pairs?"
    )

    def changed_options(self, experiment: Experiment) -> dict[str, Any]:
        changed = super().changed_options(experiment)
        taxonomy = changed.pop("taxonomy", None)
        if taxonomy and not is_default_taxonomy(taxonomy, experiment.dataset.table_example):
            changed["taxonomy"] = NO_TAXONOMY if taxonomy == NO_TAXONOMY else TAXONOMY_FILE
        return changed

    def results(self, experiment: Experiment) -> Context:
        progress, sweeps = gather(experiment)
        table, asked = whole_table(experiment), asked_of(experiment)
        rows = described(progress.results, asked, table)
        ranks = rankings(ranked(rows))
        crossings = {each.rows[0]["part"]: at for each in ranks if (at := each.crossing)}
        shown = [row for each in ranks for row in each.rows]
        figures = {"by-epsilon": epsilon_figure(shown, crossings)}
        for name in _AXES.keys() & sweeps.keys():
            drawn = _at_true_widths(sweeps[name].rows) if name == "width" else sweeps[name].rows
            figures[f"by-{name}"] = accuracy_figure(drawn, name, _AXES[name])
        if "specializations" in sweeps:
            figures["by-specializations"]["data"] += best_of_sweep(sweeps["specializations"].rows)
        of_one_size = (each for name, each in sweeps.items() if name != "grid")
        taxonomy = self.changed_options(experiment).get("taxonomy")
        return {
            "progress": progress,
            "facts": list(extent_words(table.extents(asked)).values()),
            "figures": figures,
            "sweeps": sweeps,
            "sweep_epsilon": sweeps and nearest_epsilon(next(iter(sweeps.values())).experiment, 1),
            "sweep_extent": next((table.under(each.asked[0]) for each in of_one_size), None),
            "held": {name: _held_words(each.asked) for name, each in sweeps.items()},
            "rankings": ranks,
            "has_variants": any(row["options"] for row in shown),
            "failures": failures(rows, _name_of),
            "needs_taxonomy_file": taxonomy == TAXONOMY_FILE,
            "grid": _grid(sweeps["grid"].rows, table) if "grid" in sweeps else None,
        }

    def release(self, experiment: Experiment, asked: Mapping[str, str]) -> Context:
        table = replay_table(experiment, asked)
        trial, totals = table.trial, table.published.counts.sum(axis=1)
        return {
            "table": table,
            "trial": trial,
            "scheme": trial.setting.algorithm,
            "options": option_words(EnsembleProblem.columns(trial.label), PARAMETERS),
            "extent": whole_table(experiment).under(trial.conditions),
            "tables_per_record": round(trial.scores["delta"]),
            "table_epsilon": (trial.setting.epsilon or 0) / trial.scores["delta"],
            "cells": table.rows(np.argsort(-totals, kind="stable")[:_CELLS_SHOWN]),
            "this_table": trial.link(table=table.number),
            "next_table": trial.link(table=table.number % table.among + 1),
            "next_trial": trial.link(trial=trial.following, table=table.number),
        }

    def card(self, experiment: Experiment) -> Context:
        progress = progress_of(experiment, nearest_epsilon(experiment, self.task.headline_epsilon))
        table, asked = whole_table(experiment), asked_of(experiment)
        first = next(iter(rankings(ranked(described(progress.results, asked, table)))), None)
        return {
            "thumbnail": bars(experiment.details["class_sizes"]),
            "extent": first.extent if first else table.under(asked[0]),
            "best": first and first.winners[0][0],
            "progress": progress,
        }


def _name_of(row: Row) -> str:
    return option_words(row, ["scheme", "part", "options"])


def _held_words(asked: Sequence[Row]) -> str:
    """The options that a sweep does not vary. NoEns has no choice of learner."""
    rows = [row for row in asked if row["scheme"] != "noens"] or asked
    values = {name: {row[name] for row in rows} - {None} for name in PARAMETERS}
    return option_words(rows[0], [name for name in PARAMETERS if len(values[name]) == 1])


def _at_true_widths(rows: Sequence[Row]) -> list[Row]:
    """Few classes allow few different columns, whatever width was asked for."""
    true = [row | {"width": round(row["classifiers"])} for row in rows]
    return list({(row["scheme"], row["code"], row["width"]): row for row in true}.values())


def _grid(rows: Sequence[Row], table: WholeTable) -> dict[str, Any]:
    """Each cell comes with its records, of which few classes may hold fewer than its column."""
    cells = {
        place: (each, table.under(each.client).records)
        for place, each in differences(rows, EXTENT).items()
    }
    sizes = sorted({size for _, _, size in cells})
    shapes = sorted({(classes, attributes) for classes, attributes, _ in cells})
    lines = [
        (*shape, [(*cells.get((*shape, size), (None, size)), size) for size in sizes])
        for shape in shapes
    ]
    return {"sizes": sizes, "lines": lines, "is_generated": table.is_generated}
