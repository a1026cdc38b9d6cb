"""The grid of DPBench (Hay, Machanavajjhala, Miklau, Chen and Zhang, SIGMOD 2016)."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dpcomp.bench.regret import Regret, rank_by_regret
from dpcomp.planning.studies import Report
from dpcomp.privacy.noise import Floats

EPSILON = 0.1
SCALES = tuple(10**power for power in range(3, 9))

_IN_BOTH = ("identity", "uniform", "hb", "privelet", "mwem", "mwem-star", "ahp", "ahp-star")
_DATA_INDEPENDENT = {"identity", "h", "hb", "privelet", "greedyh", "quadtree"}
_BASELINES = ("identity", "uniform")
_ORIGINALS = {name: f"{name}-dpbench" for name in ("dawa", "efpa", "sf")}


@dataclass(frozen=True)
class GridPoint:
    dataset: str
    domain: str
    scale: int
    workload: str


@dataclass(frozen=True)
class Grid:
    dimensions: int
    algorithms: Sequence[str]
    domains: Sequence[str]
    workloads: Sequence[str]

    @property
    def originals(self) -> dict[str, str]:
        """The forms that DPBench's code had, where ours are corrected."""
        return {name: form for name, form in _ORIGINALS.items() if name in self.algorithms}

    def cases(self, datasets: Sequence[str]) -> list[GridPoint]:
        places = itertools.product(datasets, self.domains, SCALES, self.workloads)
        return [GridPoint(*place) for place in places]


GRIDS = {
    "1d": Grid(
        1,
        (*_IN_BOTH, "dpcube", "dawa", "h", "greedyh", "php", "efpa", "sf"),
        ("512", "1024", "2048", "4096"),
        ("prefix", "random"),
    ),
    "2d": Grid(
        2,
        (*_IN_BOTH, "dpcube", "dawa", "quadtree", "ugrid", "agrid"),
        ("32x32", "64x64", "128x128", "256x256"),
        ("random",),
    ),
}

Errors = Mapping[str, Floats]
"""For each algorithm, its mean error in each case on each sample."""


def report(grid: Grid, cases: Sequence[GridPoint], errors: Errors, notes: Sequence[str]) -> Report:
    """An algorithm without an error in every case is left out of `errors`."""
    made = Report(notes=list(notes))
    private = {name: errors[name] for name in grid.algorithms if name in errors}
    standings = rank_by_regret(private)
    _add_regret(made, "regret", standings)
    scales = np.array([case.scale for case in cases])
    for name, standing in standings.items():
        is_competitive = np.array(standing.competitive)
        counts = {_power(scale): int(is_competitive[scales == scale].sum()) for scale in SCALES}
        title = f"competitive, of {len(cases) // len(SCALES)} cases at each scale"
        made.add(title, algorithm=name, **counts)
    if set(_BASELINES) <= standings.keys():
        for scale in SCALES:
            ratios = {name: np.array(x.ratios)[scales == scale] for name, x in standings.items()}
            _add_scale(made, scale, ratios)
    if set(grid.originals.values()) & errors.keys():
        forms = (grid.originals.get(name, name) for name in grid.algorithms)
        as_run = rank_by_regret({name: errors[name] for name in forms if name in errors})
        _add_regret(made, "regret with the -dpbench forms, which are not private", as_run)
    for number, case in enumerate(cases):
        names = [name for name, each in standings.items() if each.competitive[number]]
        names.sort(key=lambda name: standings[name].ratios[number])
        made.add("cases", **vars(case), competitive=names)
    return made


def _power(scale: int) -> str:
    return f"1e{len(str(scale)) - 1}"


def _add_regret(made: Report, table: str, standings: Mapping[str, Regret]) -> None:
    for name, each in standings.items():
        figures = {key: getattr(each, key) for key in ("regret", "low", "high")}
        made.add(table, rank=each.rank, algorithm=name, **figures, lowest_in=each.ratios.count(1.0))


def _add_scale(made: Report, scale: int, ratios: Errors) -> None:
    """The figures behind DPBench's findings."""
    regrets = {name: float(np.log(each).mean()) for name, each in ratios.items()}
    adaptive = [name for name in ratios if name not in _DATA_INDEPENDENT | set(_BASELINES)]
    independent = [ratios[name] for name in ratios.keys() & _DATA_INDEPENDENT]
    losers = {base: sum(regrets[name] > regrets[base] for name in adaptive) for base in _BASELINES}
    behind = {f"behind_{base}": f"{count} of {len(adaptive)}" for base, count in losers.items()}
    made.add(
        "data-dependent algorithms",
        scale=_power(scale),
        lowest_regret=min(regrets, key=regrets.__getitem__),
        share_of_cases_won=float((np.min(independent, axis=0) > 1).mean()),
        **behind,
    )
