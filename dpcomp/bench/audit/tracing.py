"""Tracing an algorithm's steps on many pairs of neighbours, with one run on each input."""

import itertools
import math
from collections.abc import Callable, Iterable
from typing import Any

from dpcomp.bench.audit.pairs import Pair
from dpcomp.bench.audit.report import HOW_TO_DECLARE, NO_VIOLATION_FOUND, VIOLATION, Tracing
from dpcomp.bench.audit.runner import released
from dpcomp.privacy.accountant import ROUNDING, Loss, PrivacyError, check_output, step_losses
from dpcomp.privacy.guarantees import Allowance, EpsilonDelta, Rho
from dpcomp.privacy.noise import Noise
from dpcomp.privacy.tape import Tape


def trace(pairs: Iterable[Pair], seed: int, after_pair: Callable[[], None]) -> Tracing:
    """It stops at the first violation. Pairs that follow each other may share their first input."""
    count, largest = 0, 0.0
    for first, sharing in itertools.groupby(pairs, key=lambda pair: pair.inputs[0]):
        tape = Tape(own_seed := seed + count)
        (output,) = released(first, Noise([tape]))
        for pair in sharing:
            count += 1
            try:
                largest = max(largest, _share_spent(pair, own_seed, tape, output))
            except PrivacyError as error:
                return Tracing(
                    VIOLATION, count, None, str(error), pair.case, pair.describe()["change"]
                )
            after_pair()
    return Tracing(NO_VIOLATION_FOUND, count, largest)


def _share_spent(pair: Pair, seed: int, recorded: Tape, output: Any) -> float:
    """Of what the claim allows. Raises `PrivacyError` past that."""
    replay = Tape(seed, [step.result for step in recorded.steps])
    (replayed,) = released(pair.inputs[1], Noise([replay]))
    losses = step_losses(recorded.steps, replay.steps)
    check_output(output, replayed, recorded.steps)
    allowance = pair.claim.for_group(pair.epsilon, pair.records_changed)
    if not pair.records_changed or (isinstance(allowance, EpsilonDelta) and allowance.delta >= 1):
        return 0.0
    spent, allowed = sum(losses, Loss()).in_terms_of(allowance), _amount(allowance)
    if spent <= allowed * (1 + ROUNDING) + ROUNDING * pair.records_changed * pair.epsilon:
        return spent / allowed
    costs = [loss.in_terms_of(allowance) for loss in losses]
    costliest = costs.index(max(costs))
    line = recorded.steps[costliest].line
    if math.isinf(spent) and losses[costliest].gaussian_rho:
        raise PrivacyError(
            f"draws Gaussian noise at {line}, which gives no pure ε. {HOW_TO_DECLARE}"
        )
    symbol = "ρ" if isinstance(allowance, Rho) else "ε"
    raise PrivacyError(
        f"loses {symbol} = {spent:.4g} in its steps, where {allowed:.4g} is allowed. The costliest "
        f"is at {line}"
    )


def _amount(allowance: Allowance) -> float:
    if isinstance(allowance, Rho):
        return allowance.rho
    return allowance.epsilon if isinstance(allowance, EpsilonDelta) else allowance
