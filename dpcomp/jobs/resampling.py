"""The KDE job: a labelled table and options become plans that measure resampling across sites."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from dpcomp.algorithms import registry
from dpcomp.algorithms.resampling.base import LEAST_GROUP
from dpcomp.algorithms.resampling.kde import KERNELS, KdeResampler
from dpcomp.bench.labelled.pool import Pool
from dpcomp.bench.plan import Plan, Resolve, make_plan
from dpcomp.bench.resampling.learners import LEARNERS
from dpcomp.bench.resampling.problem import ResamplingProblem, class_dapl
from dpcomp.bundled.labelled import TableExample
from dpcomp.errors import InputError
from dpcomp.jobs.labelled import (
    LabelledJob,
    LabelledOptions,
    algorithms_or_paths,
    check_combinations,
    combinations,
    exact_columns,
    example_roles,
    label_data,
    label_of,
)
from dpcomp.jobs.sources import Data
from dpcomp.jobs.typed import Parsers, as_number, choices, numbers, wholes

if TYPE_CHECKING:
    from dpcomp.tables.labelled import Labelled

SITES, MAX_SITES = (1, 2, 4, 6, 8, 10), 1000
TEST_SHARE = 0.25
NO_GUARANTEE = "KDE resampling has no differential privacy guarantee."
_BANDWIDTHS = (0.25, 0.5, 1.0, 2.0, 4.0)


@dataclass(frozen=True)
class ResamplingOptions(LabelledOptions):
    """Each combination of the lists is run."""

    sites: tuple[int, ...] = ()
    site_column: str | None = None
    resampler: tuple[str, ...] = ()
    """Without any, KDE."""
    kernel: tuple[str, ...] = (KdeResampler.kernel,)
    bandwidth: tuple[float, ...] = (KdeResampler.bandwidth,)
    learners: tuple[str, ...] = tuple(LEARNERS)
    test_share: float | None = None

    @classmethod
    def parsers(cls) -> Parsers:
        return {
            **super().parsers(),
            "sites": wholes("The number of sites", 1, MAX_SITES),
            "site_column": str,
            "resampler": algorithms_or_paths("resampler", ResamplingProblem.task_name),
            "kernel": choices("kernel", lambda: KERNELS),
            "bandwidth": numbers("The bandwidth factor", 0.001, 1000),
            "learners": choices("learner", lambda: LEARNERS),
            "test_share": _parse_share,
        }


def _parse_share(given: Any) -> float:
    if not 0 < as_number(given) < 1:
        raise InputError(f"The test share must lie between 0 and 1, as 0.25 does, not “{given}”.")
    return as_number(given)


def plan_resampling(
    data: Data,
    options: ResamplingOptions,
    example: TableExample | None = None,
    *,
    with_sweeps: bool = False,
    resolve: Resolve = registry.resolve,
) -> LabelledJob:
    if options.sites and options.site_column:
        raise InputError("Give numbers of sites or a site column, not both.", "sites")
    if options.test_share and options.split:
        raise InputError("Give a test share or a split column, not both.", "test_share")
    roles = example_roles(options, example, is_split_otherwise=bool(options.test_share))
    options = replace(options, **roles)
    labelled = label_data(data, options, site_column=options.site_column)
    options = replace(options, **exact_columns(data, options))
    if texts := [name for name, tree in labelled.features.items() if tree]:
        raise InputError(
            f"KDE resampling takes numbers alone. Ignore the columns of categories: "
            f"{','.join(texts)}.",
            "ignore",
        )
    source = Pool(labelled.records, labelled.is_test, labelled.sites)
    problem = ResamplingProblem(source, options.test_share or TEST_SHARE)
    sites, remarks = _usable_sites(problem, options)
    if options.split:
        remarks.append(
            "The membership attack compares training with test rows. If the split's two parts "
            "differ, as older and newer rows may, its AUC measures that difference too."
        )
    run = replace(options, sites=sites)
    sweeps = {}
    if with_sweeps:
        widths = tuple(sorted({*_BANDWIDTHS, options.bandwidth[0]}))
        middle = sites[(len(sites) - 1) // 2]
        varied = replace(run, sites=(middle,), kernel=KERNELS, bandwidth=widths)
        sweeps["bandwidth"] = _plan(problem, labelled, varied, resolve)
    return LabelledJob(_plan(problem, labelled, run, resolve), labelled, options, remarks, sweeps)


def _usable_sites(
    problem: ResamplingProblem, options: ResamplingOptions
) -> tuple[tuple[int, ...], list[str]]:
    """The numbers of sites at which anything is sent, and what the user should know of them."""
    given = problem.source.sites
    asked = tuple(sorted(options.sites or SITES)) if given is None else (len(np.unique(given)),)
    withheld = {}
    for count in asked:
        sample = replace(problem, sites=count).sample(options.seed, 0)
        if sample.groups:
            withheld[count] = sample.withheld / len(sample.train)
    remarks = []
    if too_many := [count for count in asked if count not in withheld]:
        why = f"No site of {too_many[0]:,} has {LEAST_GROUP} training records of one class"
        if options.sites or not withheld:
            raise InputError(
                f"{why}. Use more records{', or fewer sites' * (too_many[0] > 1)}.", "sites"
            )
        remarks.append(f"{why}, so fewer are simulated.")
    if share := withheld[max(withheld)]:
        remarks.append(
            f"A site withholds a class of which it has under {LEAST_GROUP} records. At "
            f"the most sites, that is about {100 * share:.2g}% of the training records."
        )
    return tuple(withheld), remarks


def _plan(
    problem: ResamplingProblem, labelled: "Labelled", options: ResamplingOptions, resolve: Resolve
) -> Plan:
    ways = combinations(kernel=options.kernel, bandwidth=options.bandwidth)
    conditions = combinations(sites=options.sites, learner=options.learners)
    labels = [
        label_of(name, each)
        for name in options.resampler or [KdeResampler.name]
        for each in (ways if name == KdeResampler.name else [{}])
    ]
    check_combinations(len(labels) * len(conditions))
    headings = {class_dapl(label): f"dapl[{name}]" for label, name in enumerate(labelled.classes)}
    plan = make_plan(problem, labels, None, options.trials, options.seed, conditions, resolve)
    return replace(plan, headings=headings)
