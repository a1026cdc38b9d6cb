"""A labelled table and options become plans that measure resampling across sites."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from dpcomp.algorithms.registry import join_label
from dpcomp.algorithms.resampling.base import LEAST_GROUP
from dpcomp.algorithms.resampling.kde import KERNELS, KdeResampler
from dpcomp.bench.plan import Plan, Resolve, make_plan
from dpcomp.errors import InputError
from dpcomp.planning.runs import RunContext
from dpcomp.tasks.labelled.marked_records import MarkedRecords
from dpcomp.tasks.labelled.plan import LabelledRun, check_combinations, combinations, label_data
from dpcomp.tasks.resampling.options import SITES, TEST_SHARE, ResamplingOptions
from dpcomp.tasks.resampling.problem import ResamplingProblem, class_dapl

if TYPE_CHECKING:
    from dpcomp.tables.labelled import Labelled

NO_GUARANTEE = "KDE resampling has no differential privacy guarantee."
_BANDWIDTHS = (0.25, 0.5, 1.0, 2.0, 4.0)


def plan_resampling(options: ResamplingOptions, context: RunContext) -> LabelledRun:
    if options.sites and options.site_column:
        raise InputError("Give numbers of sites or a site column, not both.", "sites")
    if options.test_share and options.split:
        raise InputError("Give a test share or a split column, not both.", "test_share")
    labelled, options = label_data(options, context, is_split_otherwise=bool(options.test_share))
    if texts := [name for name, tree in labelled.features.items() if tree]:
        raise InputError(
            f"KDE resampling takes numbers alone. Ignore the columns of categories: "
            f"{','.join(texts)}.",
            "ignore",
        )
    source = MarkedRecords(labelled.records, labelled.is_test, labelled.sites)
    problem = ResamplingProblem(source, options.test_share or TEST_SHARE)
    sites, remarks = _usable_sites(problem, options)
    if options.split:
        remarks.append(
            "The membership attack compares training with test rows. If the split's two parts "
            "differ, as older and newer rows may, its AUC measures that difference too."
        )
    run = options.changed(sites=sites)
    sweeps = {}
    if context.with_companions:
        widths = tuple(sorted({*_BANDWIDTHS, options.bandwidth[0]}))
        middle = sites[(len(sites) - 1) // 2]
        varied = run.changed(sites=(middle,), kernel=KERNELS, bandwidth=widths)
        sweeps["bandwidth"] = _plan(problem, labelled, varied, context.resolve)
    plan = _plan(problem, labelled, run, context.resolve)
    return LabelledRun(
        plan=plan, options=options, companions=sweeps, labelled=labelled, remarks=remarks
    )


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
        join_label(name, each)
        for name in options.resampler or [KdeResampler.name]
        for each in (ways if name == KdeResampler.name else [{}])
    ]
    check_combinations(len(labels) * len(conditions))
    headings = {class_dapl(label): f"dapl[{name}]" for label, name in enumerate(labelled.classes)}
    plan = make_plan(problem, labels, None, options.trials, options.seed, conditions, resolve)
    return replace(plan, headings=headings)
