"""A total budget, and the releases that it paid for: a file with a line of JSON for each."""

import fcntl
import json
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from fractions import Fraction
from pathlib import Path
from typing import IO, Any

from dpcomp.errors import InputError, refusing
from dpcomp.spelling import command_line, number_text
from dpcomp.tables.cells import fold

_FORMAT = 1


@dataclass(frozen=True)
class Charge:
    epsilon: float
    delta: float
    person: str | None
    """The column that names them, or None if each row is protected alone."""
    date: str
    what: str


@dataclass(frozen=True)
class Ledger:
    """Epsilons add up, and so do deltas."""

    epsilon: float
    delta: float
    charges: tuple[Charge, ...] = ()

    def spent(self, amount: str) -> Fraction:
        return sum((_as_typed(getattr(each, amount)) for each in self.charges), Fraction())

    def left(self, amount: str) -> Fraction:
        return _as_typed(getattr(self, amount)) - self.spent(amount)

    def check(self, charge: Charge) -> None:
        if self.charges and _unit(charge) != (unit := _unit(self.charges[0])):
            raise InputError(
                f"The ledger protects {unit}, and this release would protect {_unit(charge)}. "
                "Their budgets do not add up, so protect the same. Nothing was released."
            )
        if charge.delta and not self.delta:
            raise InputError(
                "This algorithm needs a δ, and the ledger was made without one. Choose an "
                "algorithm with Laplace noise. Nothing was released."
            )
        for amount, symbol in (("epsilon", "ε"), ("delta", "δ")):
            if _as_typed(cost := getattr(charge, amount)) > self.left(amount):
                raise InputError(
                    f"This release costs {symbol} = {number_text(cost)}, and the ledger has "
                    f"{number_text(float(self.left(amount)))} left. Nothing was released."
                )

    def summary(self) -> dict[str, Any]:
        return {
            "epsilon": self.epsilon,
            "epsilon_spent": float(self.spent("epsilon")),
            "releases": len(self.charges),
            "epsilon_left": float(self.left("epsilon")),
            "delta": self.delta,
            "delta_spent": float(self.spent("delta")),
            "protects": _unit(self.charges[0]) if self.charges else None,
        }


def create_ledger(path: Path, epsilon: float, delta: float) -> Ledger:
    with _locked(path, "x") as file:
        _append(file, {"dpcomp_ledger": _FORMAT, "epsilon": epsilon, "delta": delta})
    return Ledger(epsilon, delta)


def read_ledger(path: Path) -> Ledger:
    with _locked(path, "r") as file:
        return _read(file)


def pay(path: Path, charge: Charge) -> Ledger:
    """The charge is on the disk when this returns."""
    with _locked(path, "r+") as file:
        (before := _read(file)).check(charge)
        _append(file, asdict(charge))
    return Ledger(before.epsilon, before.delta, (*before.charges, charge))


@contextmanager
def _locked(path: Path, mode: str) -> Iterator[IO[str]]:
    try:
        with path.open(mode, encoding="utf-8") as file:
            fcntl.flock(file, fcntl.LOCK_SH if mode == "r" else fcntl.LOCK_EX)
            yield file
    except FileExistsError:
        raise InputError(f"{path} exists already, and a ledger is never made anew.") from None
    except OSError as error:
        remedy = ""
        if isinstance(error, FileNotFoundError) and mode != "x":
            making = command_line("ledger", str(path), {"create": True, "epsilon": "E"})
            remedy = f" To make one with a total budget of E: {making}"
        raise InputError(f"Cannot use the ledger {path}: {error.strerror}.{remedy}") from error


def _append(file: IO[str], entry: dict[str, Any]) -> None:
    """The line break comes first, as an editor may have dropped the last one."""
    file.write("\n" * bool(file.seek(0, os.SEEK_END)) + json.dumps(entry))
    file.flush()
    os.fsync(file.fileno())


def _read(file: IO[str]) -> Ledger:
    """To skip a damaged line could give budget back."""
    damaged = f"{file.name} is no ledger, or is damaged. Mend it from the reports of its releases."
    with refusing(damaged, ValueError, TypeError, KeyError, RecursionError):
        total, *paid = (json.loads(line) for line in file if line.strip())
        charges = tuple(Charge(**each) for each in paid)
        ledger = Ledger(total["epsilon"], total["delta"], charges)
        amounts = [each[name] for each in (total, *paid) for name in ("epsilon", "delta")]
        if total["dpcomp_ledger"] != _FORMAT or not all(0 <= x < math.inf for x in amounts):
            raise ValueError
    return ledger


def _as_typed(amount: float) -> Fraction:
    """So that three releases at 0.1 fit a total of 0.3."""
    return Fraction(repr(float(amount)))


def _unit(charge: Charge) -> str:
    return f"each person in the column {fold(charge.person)!r}" if charge.person else "each row"
