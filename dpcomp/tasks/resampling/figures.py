"""The figures of KDE resampling."""

from collections.abc import Sequence
from typing import Any

from dpcomp.bench.results import Row
from dpcomp.bench.task import title_of
from dpcomp.dashboard.figures.theme import HIGHLIGHT, INK, Figure, Trace, axis, figure
from dpcomp.tasks.labelled.series import baseline, points, split_series

KERNEL_OPTIONS = ("kernel", "bandwidth")
_PHI = axis("Added test error (φ)", tickformat=".1%", hoverformat=".1%")
_GUESSING = 0.5


def phi_figure(rows: Sequence[Row]) -> Figure:
    series = split_series(rows, "learner", KERNEL_OPTIONS)
    traces = [points(each, "sites", "phi_mean", look, "phi_margin") for each, look in series]
    return _against_sites(rows, traces, _PHI)


def leakage_figure(rows: Sequence[Row]) -> Figure:
    traces = []
    for members, look in split_series([r | {"all": ""} for r in rows], "all", KERNEL_OPTIONS):
        for key, name, colour, symbol in [
            ("dapl", "DAPL (estimate)", INK, "circle"),
            ("membership_auc", "Membership AUC", HIGHLIGHT, "square"),
        ]:
            own = {
                "name": name + look["name"],
                "line": look["line"] | {"color": colour},
                "marker": {"symbol": symbol, "size": 8},
            }
            traces.append(points(members, "sites", key, own))
    sites = sorted({row["sites"] for row in rows})
    traces.append(baseline("AUC of guessing", sites, [_GUESSING] * len(sites), "dot"))
    return _against_sites(rows, traces, axis("DAPL and AUC", range=[0, 1.03], hoverformat=".3f"))


def pooling_figure(rows: Sequence[Row]) -> Figure:
    traces, drawn_alone = [], set()
    for members, look in split_series(rows, "learner", KERNEL_OPTIONS):
        learner = members[0]["learner"]
        alone = {
            "name": f"{title_of(learner)}, a site alone",
            "line": look["line"] | {"dash": "dot"},
            "marker": {"symbol": f"{look['marker']['symbol'].removesuffix('-open')}-open"},
            "showlegend": False,
        }
        together = {"legendgroup": look["name"]}
        traces.append(points(members, "sites", "error_resampled", look | together))
        # A site alone resamples nothing, so every kernel and bandwidth gives the same line.
        if learner not in drawn_alone:
            drawn_alone.add(learner)
            traces.append(points(members, "sites", "error_alone", alone | together))
    errors = axis("Test error", tickformat=".0%", hoverformat=".1%", rangemode="tozero")
    return _against_sites(rows, traces, errors)


def trade_off_figure(rows: Sequence[Row]) -> Figure:
    traces = []
    for members, look in split_series(rows, "learner", ["kernel"]):
        members.sort(key=lambda row: row["bandwidth"])
        sizes = [5 + 2 * place for place in range(len(members))]
        traces.append(
            points(members, "membership_auc", "phi_mean", look)
            | {
                "marker": look["marker"] | {"size": sizes},
                "legendgroup": members[0]["learner"],
                "showlegend": look["line"]["dash"] == "solid",
                "name": title_of(members[0]["learner"]),
                "text": [f"{title_of(r['kernel'])} × {r['bandwidth']:g}" for r in members],
                "hovertemplate": "%{fullData.name}: φ %{y}, AUC %{x:.2f}<br>%{text}<extra></extra>",
            }
        )
    leak = axis("Membership AUC: 0.5 is guessing")
    return figure(traces, xaxis=leak, yaxis=_PHI, showlegend=True, uirevision="bandwidth")


def _against_sites(rows: Sequence[Row], traces: list[Trace], y_axis: dict[str, Any]) -> Figure:
    x_axis = axis("Sites", tickvals=sorted({row["sites"] for row in rows}))
    return figure(traces, xaxis=x_axis, yaxis=y_axis, showlegend=True, uirevision="sites")
