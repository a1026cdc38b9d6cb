"""A run as one web page that needs no site and no network."""

import json
from collections.abc import Sequence
from html import escape
from importlib.resources import files
from string import Template

from dpcomp.bench.plan import Plan
from dpcomp.bench.results import Row, best_choices, best_first
from dpcomp.bench.setting import versions
from dpcomp.bench.standing import BEST, CLOSE
from dpcomp.dashboard.figures.frontier import frontier_figure
from dpcomp.export import entry_name, remarks_on, score_texts


def report_page(title: str, plan: Plan, notes: Sequence[str], rows: Sequence[Row]) -> str:
    package, task = files("dpcomp"), plan.problem.task
    rows = [row | {"algorithm": _line_name(plan, row)} for row in rows]
    figure = frontier_figure(rows, task, plan.target, has_links=False)
    ordered = best_first(task, best_choices(task, rows, "cap"), _given_conditions(plan))
    return Template((package / "templates/report.html").read_text("utf-8")).substitute(
        title=escape(title),
        notes="".join(f"<li>{escape(note)}</li>" for note in [*notes, plan.protection] if note),
        level=plan.target.symbol,
        score=escape(figure["layout"]["yaxis"]["title"]["text"]),
        rows="\n".join(_table_row(row, plan) for row in ordered),
        versions=escape(versions()),
        style=(package / "static/dpcomp.css").read_text("utf-8"),
        plotly=(files("plotly") / "package_data/plotly.min.js").read_text("utf-8"),
        drawing=(package / "static/plots.js").read_text("utf-8"),
        # No text of the user's can then end the script that holds it.
        figure=json.dumps(figure).replace("<", "\\u003c"),
    )


def _given_conditions(plan: Plan) -> list[str]:
    return [name for name in plan.condition_names if name not in plan.problem.task.choices]


def _line_name(plan: Plan, row: Row) -> str:
    conditions = _given_conditions(plan) if len(plan.conditions) > 1 else ()
    return ", ".join([row["algorithm"], *(f"{name} {row[name]}" for name in conditions)])


def _table_row(row: Row, plan: Plan) -> str:
    epsilon, *numbers = score_texts(row, plan.problem.task.ranked_by, is_rho=plan.target.is_rho)
    name = entry_name(row) + (f", cap {row['cap']:,}" if row.get("cap") else "")
    cells = "".join(f'<td class="number">{text}</td>' for text in numbers)
    return (
        f'<tr class="{"competitive" if row["standing"] in (BEST, CLOSE) else ""}">'
        f"<td>{epsilon}</td>"
        f'<th scope="row">{escape(name)}</th>{cells}'
        f"<td>{escape(remarks_on(row))}</td></tr>"
    )
