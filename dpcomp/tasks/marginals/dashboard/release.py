"""The panel that runs one trial again, and shows it beside the real table."""

import functools
from collections.abc import Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np

from dpcomp.algorithms.marginals.common.table import CodedTable, Release, Workload, cells_of
from dpcomp.dashboard.pages import Context
from dpcomp.dashboard.trials import REPLAYS_KEPT, Trial, find_trial, number_in, shown_or_refused
from dpcomp.experiments.models import Experiment
from dpcomp.privacy.noise import Floats
from dpcomp.tasks.marginals.dashboard import figures
from dpcomp.tasks.marginals.problem import MarginalProblem

_MENUS = {"a": "Across", "b": "Up", "c": "And"}
_ROWS_SHOWN, _MOST_CELLS_DRAWN = 8, 20_000


class _Replay(NamedTuple):
    truth: CodedTable
    release: Release
    pair_errors: Floats
    workload: Workload


def release_context(experiment: Experiment, asked: Mapping[str, str]) -> Context:
    trial, names = find_trial(experiment, asked), experiment.details["columns"]
    labels, replay = experiment.details["labels"], _replay(trial)
    numbers = [number_in(asked, menu, len(names)) for menu in _MENUS]
    pairs = (
        x for table in replay.workload if table for x in combinations(table, min(2, len(table)))
    )
    worst = max(pairs, key=lambda pair: replay.pair_errors[pair[0], pair[-1]])
    chosen = list(dict.fromkeys([number - 1 for number in numbers if number] or worst))
    address = {menu: column + 1 for menu, column in zip(_MENUS, chosen, strict=False)}
    context = {
        "trial": trial,
        "names": names,
        "menus": [(menu, title, address.get(menu)) for menu, title in _MENUS.items()],
        "is_scored": any({*chosen} <= {*table} for table in replay.workload),
        "shown": [names[column] for column in chosen],
        "next_trial": trial.link(trial=trial.following, **address),
        "error_map": figures.error_map(replay.pair_errors, names, trial.link()),
        "graph": figures.measured_graph(replay.release.measured, names, trial.label),
        "measurements": len(replay.release.measured),
    }
    if rows := replay.release.rows:
        first = rows.codes[:, :_ROWS_SHOWN].T.tolist()
        context["synthetic"] = [
            [x[code] for x, code in zip(labels, row, strict=True)] for row in first
        ]
    return context | _marginal(replay, chosen, experiment, trial.label)


def _marginal(replay: _Replay, chosen: list[int], experiment: Experiment, label: str) -> Context:
    columns = tuple(sorted(chosen))
    if cells_of(replay.truth.sizes, columns) > _MOST_CELLS_DRAWN:
        return {"undrawn": f"It has over {_MOST_CELLS_DRAWN:,} cells, which is too many to draw."}
    if (released := replay.release.marginal(columns)) is None:
        return {
            "undrawn": f"{label} releases only the tables that were asked for, and not this one."
        }
    true, order = replay.truth.marginal(columns), [*map(columns.index, chosen)]
    names, labels = ([experiment.details[key][x] for x in chosen] for key in ("columns", "labels"))
    tables = true.transpose(order), released.transpose(order)
    return {
        "marginals": figures.marginal_figures(*tables, names, labels, label),
        "l1": np.abs(released - true).sum() / len(replay.truth),
        "worst_cell": np.abs(released - true).max(),
    }


@functools.lru_cache(maxsize=REPLAYS_KEPT)
def _replay(trial: Trial) -> _Replay:
    setting, (stream,) = trial.setting, trial.noise
    problem = setting.posed
    assert isinstance(problem, MarginalProblem)
    given = problem.sample(setting.seed, trial.number - 1)
    with shown_or_refused():
        release = problem.release(setting.algorithm, setting.allowance, given, stream)
    return _Replay(
        problem.table, release, figures.pair_errors(release, problem.table), problem.workload
    )
