"""The statement in `release.json`. It is made from the options and the noisy results alone."""

import math
import platform
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import numpy as np

from dpcomp.privacy.guarantees import Rho
from dpcomp.privacy.noise import Floats
from dpcomp.releasing.ledger import Ledger
from dpcomp.releasing.options import ReleaseOptions
from dpcomp.releasing.products import Finished, Product, SyntheticRows
from dpcomp.releasing.steps import CHOICE, COVERAGE, Step
from dpcomp.wording import counted, listed

Statement = dict[str, Any]

_NOT_COVERED = (
    "Choices that were made by looking at the same data. If the algorithm, the cap, epsilon or "
    "the schema came from benchmarking or reading this file, that is outside the guarantee. The "
    "ways round are auto, which needs no choice, and choosing on a public look-alike.",
    "What the data shows about groups. A release is meant to show that, and it can bear on anyone "
    "in the group, whether or not they are in the table.",
    "Anything else that is published from the same data without this ledger, or with a copy of it.",
    "What the program showed on its owner's screen, how long it ran, and the safety of the "
    "machine and of the original file.",
    "Faults in the software. The noise is OpenDP's. The code around it has had no outside review.",
)
_WITHOUT_INTERVAL = {
    "auto": "Smaller sums and single cells inside those ranges are estimates with no interval, and "
    "can be much further off.",
    "independent": "Any relation between columns is lost.",
    "mst": "In pairs, rare values count as one. Tables that are not listed here are estimates with "
    "no interval, and can be much further off.",
    "aim": "Tables that are not listed here are estimates with no interval, and can be much "
    "further off.",
}


def step_rows(steps: Sequence[Step], subjects: Sequence[str], cap: int) -> list[Statement]:
    following = iter(subjects)
    return [
        {
            "what": "a table to measure" if step.kind == CHOICE else next(following),
            "mechanism": step.kind,
            "sensitivity": cap,
            "least_scale": float(step.scales.min()),
            "greatest_scale": float(step.scales.max()),
            "cost": step.cost,
            "spent": step.spent,
        }
        for step in steps
    ]


def error_rows(
    steps: Sequence[Step], finished: Finished, released: list[Floats]
) -> list[Statement]:
    rows = []
    counting = [step for step in steps if step.kind != CHOICE]
    for step, subject, counts in zip(counting, finished.subjects, released, strict=True):
        margin = step.margin(counts)
        row = {
            "what": subject,
            "counts": counts.size,
            "greatest_scale": float(step.scales.max()),
            "rms_error": step.rms_error(counts),
            "margin": margin if (counts % 1).any() else math.ceil(margin),
        }
        if step.ranges is not None:
            row["ranges"] = np.stack([step.ranges.lo, step.ranges.hi], axis=1).tolist()
        rows.append(row)
    return rows


def statement_of(
    product: Product,
    options: ReleaseOptions,
    finished: Finished,
    ledger: Ledger,
    allowance: float | Rho,
    steps: list[Statement],
    errors: list[Statement],
) -> Statement:
    charge, algorithm, names = ledger.charges[-1], product.algorithm, [x.name for x in product.axes]
    return {
        "released": product.words,
        "date": charge.date,
        "files": {name: [*table.columns] for name, table in finished.files.items()},
        "algorithm": algorithm.name,
        "parameters": algorithm.parameters,
        "method": f"{algorithm.summary} ({algorithm.citation})",
        "post": product.post,
        "reading_the_files": _reading_the_files(product),
        "epsilon": charge.epsilon,
        "delta": charge.delta,
        "rho": allowance.rho if isinstance(allowance, Rho) else None,
        "unit": "person" if options.person else "row",
        "person": options.person,
        "cap": options.cap,
        "protection": _protection(options, charge.epsilon, allowance),
        "ledger": ledger.summary(),
        "steps": steps,
        "coverage": COVERAGE,
        "errors": _without_repeats(errors),
        "error_method": _error_method(product, options, product.unmeasured(finished)),
        "schema": options.schema.of_columns(names).entries,
        "assumed_public": _assumed_public(options),
        "not_covered": [*_NOT_COVERED],
        "versions": {
            **{name: version(name) for name in ("dpcomp", "opendp", "numpy")},
            "python": platform.python_version(),
            algorithm.name: str(algorithm.version),
        },
    }


def _without_repeats(errors: list[Statement]) -> list[Statement]:
    """Of a table that was measured again, the measurement with the least noise says most."""
    best: dict[str, Statement] = {}
    for row in sorted(errors, key=lambda row: row["greatest_scale"]):
        best.setdefault(row["what"], row)
    return [row for row in errors if "ranges" in row or row is best[row["what"]]]


def _reading_the_files(product: Product) -> str:
    if isinstance(product, SyntheticRows):
        return (
            "The rows are made up, and so is their number. One may match a real row by chance. A "
            "number or a date stands for the whole bin that begins there."
        )
    if product.post == "none":
        return "Counts can be negative or fractional, and tables need not agree with each other."
    whole = "whole and " * (product.post == "whole")
    return f"Counts are {whole}never negative. Any totals that two tables share are the same."


def belief_after(epsilon: float) -> str:
    """The most that one who thought something 50% likely can think it afterwards."""
    percent = 100 / (1 + math.exp(-epsilon))
    return "100%" if percent > 99.9 else f"{math.ceil(10 * percent) / 10:g}%"


def _protection(options: ReleaseOptions, epsilon: float, allowance: float | Rho) -> list[str]:
    whom = (
        f"It protects each person, with all the rows that have the same {options.person}. At most "
        f"{counted(options.cap or 1, 'row')} of each person counted, chosen at random."
        if options.person
        else "It protects each row. If one person has several rows, they are protected less: their "
        "ε is that many times larger."
    )
    unit = "person" if options.person else "row"
    strength = (
        f"Someone who thinks it 50% likely that a {unit} is in the table can, after seeing this "
        f"release, think it at most {belief_after(epsilon)} likely. That holds whatever else they "
        "know."
    )
    chance = []
    if isinstance(allowance, Rho):
        # Not δ, which can be far less (Bun and Steinke, TCC 2016, lemma 3.5).
        most = math.exp(-(max(epsilon - allowance.rho, 0) ** 2) / (4 * allowance.rho))
        chance = [
            f"With Gaussian noise that bound can fail, with a chance below {1.05 * most:.2g}."
        ]
    return [whom, strength, *chance, *["That is weak protection."] * (epsilon > 3)]


def _error_method(product: Product, options: ReleaseOptions, unmeasured: list[str]) -> list[str]:
    method = (
        f"A count taken at random from a line is within its margin of the truth, with a chance of "
        f"about {COVERAGE:.0%} or more. The margins come from the noise's known distribution, and "
        "from how far the release departs from the noisy counts. The true counts were not used."
    )
    capped = "that the cap dropped or " * bool(options.person)
    dropped = f"“The truth” is without the rows {capped}that the fixed rules left out."
    gap = _WITHOUT_INTERVAL.get(product.algorithm.name.removesuffix("-gaussian"))
    lacking = unmeasured and f"These have no margin: {listed(unmeasured)}."
    wide = product.post != "none" and (
        "The figures err on the wide side. Where counts are small, the true errors can be several "
        "times smaller."
    )
    return [method, *(each for each in (wide, dropped, gap, lacking) if isinstance(each, str))]


def _assumed_public(options: ReleaseOptions) -> list[str]:
    person = [f"The cap, and that the column {options.person} tells people apart."]
    return [
        "The columns, categories and bins in the schema, and the algorithm with its options.",
        *person * bool(options.person),
        "That the table has a header, closes its quotes and is within DPComp's size limit, or "
        "else the types of a DataFrame's columns. The number of rows is not assumed public.",
        "The fixed rules. A number or date out of bounds goes to the nearest bin. An unlisted "
        "category goes to “other” if the schema lists that. Any other row that cannot be read is "
        "left out.",
    ]
