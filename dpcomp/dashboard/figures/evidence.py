"""An audit's strongest try: one statistic's distribution on each input, and the event."""

import textwrap

import numpy as np

from dpcomp.bench.audit import Evidence
from dpcomp.dashboard.figures.theme import INK, Figure, axis, class_mark, figure, scatter


def evidence_figure(evidence: Evidence) -> Figure:
    plot = evidence.plot
    edges, traces = np.repeat(plot["edges"], 2).tolist(), []
    for index, (counts, runs) in enumerate(zip(plot["counts"], evidence.runs, strict=True)):
        shares, colour = (np.repeat(counts, 2) / runs).tolist(), class_mark(index).colour
        look = {
            "name": f"Input {'AB'[index]}",
            "line": {"color": colour, "dash": ("solid", "dot")[index]},
            "fill": "tozeroy",
            "fillcolor": f"{colour}26",
        }
        traces.append(scatter("lines", edges, [0, *shares, 0], hoverinfo="skip", **look))
    event = {
        "type": "rect",
        "x0": plot["threshold"],
        "x1": plot["edges"][-1 if plot["side"] == "above" else 0],
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "layer": "below",
        "fillcolor": f"{INK}14",
        "line": {"width": 0},
        "name": "The event",
        "showlegend": True,
    }
    across = axis(plot["statistic"][:1].upper() + plot["statistic"][1:], zeroline=False)
    across["title"]["text"] = "<br>".join(textwrap.wrap(across["title"]["text"], 44))
    return figure(
        traces,
        xaxis=across | {"exponentformat": "e"},
        yaxis=axis("Share of the runs", tickformat=".0%", rangemode="tozero"),
        shapes=[event],
    )
