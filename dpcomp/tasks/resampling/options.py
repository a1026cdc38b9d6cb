"""The options of KDE resampling."""

from typing import Any

from dpcomp.algorithms.resampling.kde import KERNELS, KdeResampler
from dpcomp.bench.options import column, option
from dpcomp.errors import InputError
from dpcomp.spelling import as_number, option_text
from dpcomp.tasks.labelled.options import LabelledOptions, algorithms_option
from dpcomp.tasks.resampling.learners import LEARNERS

SITES, MAX_SITES = (1, 2, 4, 6, 8, 10), 1000
TEST_SHARE = 0.25


def _parse_share(given: Any) -> float:
    if not 0 < as_number(given) < 1:
        raise InputError(f"The test share must lie between 0 and 1, as 0.25 does, not “{given}”.")
    return as_number(given)


class ResamplingOptions(LabelledOptions):
    """Measure what resampling SOURCE costs and leaks. It has no differential privacy guarantee.

    Options from --sites to --learners take lists, and every combination is run.

    \b
    dpcomp kde iris
    dpcomp kde visits.csv --target outcome --site-column hospital --bandwidth 0.5,1,2
    """

    test_share: float | None = option(
        None, "Held out, without a split column.", unset=str(TEST_SHARE), parse=_parse_share
    )
    sites: tuple[int, ...] = option(
        (),
        "The records are dealt among this many sites.",
        label="Numbers of sites",
        unset=option_text(SITES),
        low=1,
        high=MAX_SITES,
        is_essential=True,
    )
    site_column: str | None = column(
        "It names each row's site.", label="Or a site column", unset="none", is_essential=True
    )
    resampler: tuple[str, ...] = algorithms_option(
        (), "resampler", "resampling", unset="kde", is_local=True
    )
    kernel: tuple[str, ...] = option(
        (KdeResampler.kernel,), "The shape of the noise.", label="Kernels", among=KERNELS
    )
    bandwidth: tuple[float, ...] = option(
        (KdeResampler.bandwidth,),
        "Factors on Silverman's rule, as in 0.5, 1.",
        low=0.001,
        high=1000,
    )
    learners: tuple[str, ...] = option(tuple(LEARNERS), "What the server trains.", among=LEARNERS)
