"""The classification dashboard: the schemes against epsilon, and against one choice at a time."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from dpcomp.bench.ensembles.findings import cross_over, differences
from dpcomp.bench.ensembles.problem import EXTENT
from dpcomp.bench.results import Row
from dpcomp.dashboard.boards.base import Board, Context, nearest_epsilon
from dpcomp.dashboard.boards.labelled import command, gather, needs_taxonomy_file, ranked
from dpcomp.dashboard.figures.accuracy import accuracy_figure, best_of_sweep, epsilon_figure
from dpcomp.dashboard.figures.thumbnail import bars
from dpcomp.dashboard.published import replay_table
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.progress import progress_of

_HEADLINE_EPSILON = 1
_CELLS_SHOWN = 12
_AXES = {
    "specializations": "Specialisations",
    "publisher": "Publisher",
    "code": "Code",
    "decoding": "Decoding",
    "width": "Columns of the code",
    "zeros": "Share of zeros",
}


def results(experiment: Experiment) -> Context:
    progress, sweeps = gather(experiment)
    rows = ranked(progress.results)
    crossing = cross_over(rows)
    figures = {"by-epsilon": epsilon_figure(rows, crossing)}
    for name in _AXES.keys() & sweeps.keys():
        drawn = _at_true_widths(sweeps[name].rows) if name == "width" else sweeps[name].rows
        figures[f"by-{name}"] = accuracy_figure(drawn, name, _AXES[name])
    if "specializations" in sweeps:
        figures["by-specializations"]["data"] += best_of_sweep(sweeps["specializations"].rows)
    epsilons = sorted({row["epsilon"] for row in rows})
    return {
        "progress": progress,
        "figures": figures,
        "sweeps": sweeps,
        "sweep_epsilon": sweeps and nearest_epsilon(next(iter(sweeps.values())).experiment, 1),
        "crossing": crossing,
        "baselines": rows and rows[0],
        "contests": [_best_first([row for row in rows if row["epsilon"] == e]) for e in epsilons],
        "failures": [row for row in progress.results if row["unranked"]],
        "needs_taxonomy_file": needs_taxonomy_file(experiment),
        "grid": _grid(sweeps["grid"].rows) if "grid" in sweeps else None,
    }


def _at_true_widths(rows: Sequence[Row]) -> list[Row]:
    """Few classes allow few different columns, whatever width was asked for."""
    true = [row | {"width": round(row["classifiers"])} for row in rows]
    return list({(row["scheme"], row["code"], row["width"]): row for row in true}.values())


def _best_first(rows: Sequence[Row]) -> list[Row]:
    """The competitive schemes, each by its best row."""
    best: dict[str, Row] = {}
    for row in sorted(rows, key=lambda row: -row["accuracy_mean"]):
        if row["competitive"]:
            best.setdefault(row["scheme"], row)
    return list(best.values())


def _grid(rows: Sequence[Row]) -> dict[str, Any]:
    found = differences(rows, EXTENT)
    sizes = sorted({size for _, _, size in found})
    shapes = sorted({(classes, attributes) for classes, attributes, _ in found})
    lines = [(*shape, [found.get((*shape, size)) for size in sizes]) for shape in shapes]
    return {"sizes": sizes, "lines": lines}


def release(experiment: Experiment, asked: Mapping[str, str]) -> Context:
    table = replay_table(experiment, asked)
    trial, totals = table.trial, table.published.counts.sum(axis=1)
    return {
        "table": table,
        "trial": trial,
        "scheme": trial.setting.algorithm,
        "table_epsilon": (trial.setting.epsilon or 0) / trial.scores["delta"],
        "cells": table.rows(np.argsort(-totals, kind="stable")[:_CELLS_SHOWN]),
        "this_table": trial.link(table=table.number),
        "next_table": trial.link(table=table.number % table.among + 1),
        "next_trial": trial.link(trial=trial.following, table=table.number),
    }


def card(experiment: Experiment) -> Context:
    progress = progress_of(experiment, nearest_epsilon(experiment, _HEADLINE_EPSILON))
    return {
        "thumbnail": bars(experiment.details["class_sizes"]),
        "best": next(iter(_best_first(ranked(progress.results))), None),
        "is_live": progress.is_live,
    }


BOARD = Board("ensembles", results, release, card, command)
