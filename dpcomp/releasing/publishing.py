"""A release from start to end: check, read, pay, draw the noise, and only then write."""

import datetime
import importlib.util
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dpcomp.errors import InputError
from dpcomp.planning.overrides import Overrides, parse_reading
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.conversions import rho_within
from dpcomp.privacy.guarantees import Rho
from dpcomp.privacy.noise import Floats, Ints
from dpcomp.privacy.tape import Tape
from dpcomp.privacy.targets import USUAL_DELTA, Target
from dpcomp.releasing.choosing import product_of
from dpcomp.releasing.folder import begin_folder, check_unused, finish_folder
from dpcomp.releasing.ledger import Charge, pay, read_ledger
from dpcomp.releasing.options import ReleaseOptions
from dpcomp.releasing.products import Finished, Product
from dpcomp.releasing.records import Records, read_records
from dpcomp.releasing.statement import Statement, error_rows, statement_of, step_rows
from dpcomp.releasing.steps import CHOICE, Step

_OPENDP = "opendp>=0.16,<0.17"


@dataclass(frozen=True)
class Published:
    statement: Statement
    files: dict[str, pd.DataFrame]


def publish(
    source: Any,
    options: ReleaseOptions,
    reading: Overrides | None,
    tell_owner: Callable[[str, Records], None],
) -> Published | None:
    """None after a dry run. `tell_owner` gets the plan in words before anything is spent."""
    if not importlib.util.find_spec("opendp"):
        install = f"{sys.executable} -m pip install '{_OPENDP}'"
        raise InputError(f"A release takes its noise from OpenDP. Add it with: {install}")
    product, cap = product_of(options), options.cap or 1
    charge = _charge_for(product, options)
    ledger, out = Path(str(options.ledger)).expanduser(), Path(str(options.out)).expanduser()
    read_ledger(ledger).check(charge)
    check_unused(out := out.resolve())
    records = read_records(source, product.axes, options.person, cap, parse_reading(reading))
    level = Target(charge.delta).words(charge.epsilon)
    tell_owner(f"This releases {product.words}, with {product.algorithm.name} at {level}.", records)
    if options.dry_run:
        return None
    product.algorithm.warm_up()
    draft = begin_folder(out)
    try:
        paid = pay(ledger, charge)
    except InputError:
        draft.rmdir()
        raise
    allowance = Rho(rho_within(charge.epsilon, charge.delta)) if charge.delta else charge.epsilon
    finished, steps, released = draw(product, records.codes, allowance, cap)
    # The data is not used from here on.
    figures = step_rows(steps, finished.subjects, cap), error_rows(steps, finished, released)
    statement = statement_of(product, options, finished, paid, allowance, *figures)
    finish_folder(draft, out, statement, finished.files)
    return Published(statement, finished.files)


def draw(
    product: Product, codes: Ints, allowance: float | Rho, cap: int
) -> tuple[Finished, list[Step], list[Floats]]:
    """Also what the release makes of the counts of each step that is no choice."""
    from dpcomp.releasing.exact import ExactStream  # OpenDP is an extra.

    stream = ExactStream(allowance, cap)
    measured = product.measure(product.input_of(codes), stream.budget(), stream)
    finished = product.finish(measured, stream.steps, stream.coins)
    return finished, stream.steps, _as_released(product, finished, stream.steps, stream.budget())


def _as_released(
    product: Product, finished: Finished, steps: list[Step], budget: Budget
) -> list[Floats]:
    """Given the same noisy results, the algorithm takes the same steps on the release itself."""
    if finished.as_input is None:
        return [step.result for step in steps]
    product.measure(finished.as_input, budget, tape := Tape(0, [step.result for step in steps]))
    assert all(np.array_equal(a.result, b.result) for a, b in zip(tape.steps, steps, strict=True))
    return [step.values for step in tape.steps if step.kind != CHOICE]


def _charge_for(product: Product, options: ReleaseOptions) -> Charge:
    assert options.epsilon
    needs_delta = product.algorithm.guarantee.is_relaxed
    if needs_delta and options.delta == 0:
        raise InputError(f"{product.algorithm.name} needs a δ above 0, such as 1e-9.", "delta")
    delta = (options.delta or USUAL_DELTA) if needs_delta else 0.0
    # A time of day could tell how long the file took to read.
    today = datetime.date.today().isoformat()
    return Charge(options.epsilon, delta, options.person, today, product.words)
