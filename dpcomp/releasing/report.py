"""A release's statement as one page for a review board. It needs no network and no script."""

import json
from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files
from string import Template

from dpcomp.algorithms.registry import join_label
from dpcomp.export import figure_text
from dpcomp.releasing.statement import Statement, belief_after
from dpcomp.releasing.steps import CHOICE, GAUSSIAN, LAPLACE
from dpcomp.wording import counted

_DOES = {LAPLACE: "Counts", GAUSSIAN: "Counts", CHOICE: "Chooses"}
_NOISE = {LAPLACE: "Laplace", GAUSSIAN: "Gaussian", CHOICE: "Noisy maximum"}


def report_page(statement: Statement) -> str:
    package, rho = files("dpcomp"), statement["rho"]
    level = f"ε = {statement['epsilon']:g}" + f", δ = {statement['delta']:g}" * bool(rho)
    converted = rho and f" Costs are in ρ, of zero-concentrated privacy: {rho:.4g} gives {level}."
    texts = {
        "released": statement["released"],
        "date": statement["date"],
        "level": level,
        "unit": statement["unit"],
        "algorithm": join_label(statement["algorithm"], statement["parameters"]),
        "method": statement["method"],
        "reading_the_files": statement["reading_the_files"],
        "ledger": _ledger_words(statement["ledger"], statement["unit"]),
        "symbol": "ρ" if rho else "ε",
        "converted": converted or "",
        "versions": ", ".join(map(" ".join, statement["versions"].items())),
    }
    lists = ("protection", "error_method", "assumed_public", "not_covered")
    return Template((package / "templates/release-report.html").read_text("utf-8")).substitute(
        {name: escape(text) for name, text in texts.items()},
        **{name: "".join(f"<li>{escape(x)}</li>" for x in statement[name]) for name in lists},
        files=_rows(
            ([name, ", ".join(columns)] for name, columns in statement["files"].items()), 2
        ),
        steps=_rows(map(_step_cells, statement["steps"]), 2),
        errors=_rows(map(_error_cells, statement["errors"]), 1),
        schema=_rows(
            ([x, json.dumps(y, ensure_ascii=False)] for x, y in statement["schema"].items()), 2
        ),
        style=(package / "static/dpcomp.css").read_text("utf-8"),
    )


def _ledger_words(ledger: Statement, unit: str) -> str:
    spent = ledger["epsilon_spent"]
    delta = f", and δ = {ledger['delta_spent']:g} of {ledger['delta']:g}" * bool(ledger["delta"])
    return (
        f"With this one, the ledger has paid for {counted(ledger['releases'], 'release')}: ε = "
        f"{spent:g} of {ledger['epsilon']:g}{delta}. Someone who sees them all can go from 50% to "
        f"at most {belief_after(spent)} about a {unit}."
    )


def _step_cells(step: Statement) -> list[str]:
    scales = dict.fromkeys(figure_text(step[f"{end}_scale"]) for end in ("least", "greatest"))
    does, noise = _DOES[step["mechanism"]], _NOISE[step["mechanism"]]
    costs = (f"{step[name]:.4g}" for name in ("cost", "spent"))
    return [
        f"{does} {step['what']}",
        noise,
        f"{step['sensitivity']:,}",
        " to ".join(scales),
        *costs,
    ]


def _error_cells(error: Statement) -> list[str]:
    margin = error["margin"]
    shown = f"{margin:,}" if isinstance(margin, int) else figure_text(margin)
    return [error["what"], f"{error['counts']:,}", figure_text(error["rms_error"]), f"±{shown}"]


def _rows(rows: Iterable[Sequence[str]], of_words: int) -> str:
    """Cells after the first `of_words` are numbers."""
    starts = ["<td>", '<td class="number">']
    lines = (
        "".join(f"{starts[place >= of_words]}{escape(x)}</td>" for place, x in enumerate(cells))
        for cells in rows
    )
    return "\n".join(f"<tr>{line}</tr>" for line in lines)
