"""An audit's strongest try: one statistic's distribution on each input, and the event."""

import textwrap

import numpy as np

from dpcomp.bench.audit import Evidence
from dpcomp.dashboard.figures.theme import INK, Figure, axis, class_mark, figure


def evidence_figure(evidence: Evidence) -> Figure:
    plot = evidence.plot
    edges = np.array(plot["edges"])
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": f"Input {name}",
            "x": edges.repeat(2).tolist(),
            "y": [0, *(np.repeat(counts, 2) / runs).tolist(), 0],
            "line": {"color": class_mark(index).colour, "dash": ("solid", "dot")[index]},
            "fill": "tozeroy",
            "fillcolor": f"{class_mark(index).colour}26",
            "hoverinfo": "skip",
        }
        for index, (name, counts, runs) in enumerate(
            zip("AB", plot["counts"], evidence.runs, strict=True)
        )
    ]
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
