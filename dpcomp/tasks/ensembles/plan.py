"""A labelled table and options become plans that compare the schemes."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from dpcomp.algorithms import registry
from dpcomp.algorithms.ensembles.common.base import CodedScheme
from dpcomp.algorithms.ensembles.common.codes import RANDOM_CODES
from dpcomp.algorithms.ensembles.common.direct import DirectClassifier
from dpcomp.bench.plan import NothingRunsError, Plan, Resolve, default_labels, make_plan
from dpcomp.bundled import synthetic
from dpcomp.bundled.table_examples import TableExample
from dpcomp.errors import InputError, blame
from dpcomp.planning.runs import RunContext
from dpcomp.spelling import as_whole
from dpcomp.tasks.ensembles.options import FOLDS, EnsembleOptions
from dpcomp.tasks.ensembles.problem import EXTENT, EnsembleProblem
from dpcomp.tasks.ensembles.sweeps import publishing_schemes, sweep_options
from dpcomp.tasks.labelled.marked_records import MarkedRecords
from dpcomp.tasks.labelled.options import NO_TAXONOMY
from dpcomp.tasks.labelled.plan import (
    LabelledRun,
    check_combinations,
    combinations,
    is_generated,
    label_data,
)

if TYPE_CHECKING:
    from dpcomp.tables.labelled import Labelled


def is_default_taxonomy(taxonomy: str, example: TableExample | None) -> bool:
    """Whether leaving the option out gives the same."""
    own = example and example.taxonomy_text()
    return taxonomy.split() == (own or NO_TAXONOMY).split()


def plan_ensembles(options: EnsembleOptions, context: RunContext) -> LabelledRun:
    example, resolve = context.example, context.resolve
    if options.folds and options.split:
        raise InputError("Give folds or a split column, not both.", "folds")
    if not options.taxonomy or is_default_taxonomy(options.taxonomy, example):
        options = options.changed(taxonomy=example.taxonomy_text() if example else None)
    labelled, options = label_data(options, context, is_split_otherwise=bool(options.folds))
    if list(options.schemes) == default_labels(EnsembleProblem.task_name):
        options = options.changed(schemes=())
    problem = _problem(labelled, options, example)
    plan, remarks = _plan(problem, options, resolve), _remarks(labelled, problem, options)
    sweeps = {}
    if context.with_companions and publishing_schemes(options):
        for name, changes in sweep_options(options, plan).items():
            # One that compares the ensembles has nothing to show if only NoEns can run.
            with suppress(NothingRunsError):
                sweeps[name] = _plan(problem, options.changed(**changes), resolve)
    return LabelledRun(
        plan=plan,
        options=options,
        companions=sweeps,
        labelled=labelled,
        remarks=remarks,
        is_generated=bool(problem.shape),
    )


def _problem(
    labelled: "Labelled", options: EnsembleOptions, example: TableExample | None
) -> EnsembleProblem:
    records = labelled.records
    if example and is_generated(example, len(records.attributes), options.taxonomy):
        source = MarkedRecords(synthetic.generate(example.name))
        return EnsembleProblem(source, options.folds or FOLDS, example.name)
    folds = options.folds or min(FOLDS, len(records))
    if folds > len(records):
        raise InputError(f"{len(records)} records cannot fill {folds} folds. Use fewer.", "folds")
    return EnsembleProblem(MarkedRecords(records, labelled.is_test), folds)


def _plan(problem: EnsembleProblem, options: EnsembleOptions, resolve: Resolve) -> Plan:
    for name, whole in zip(EXTENT, problem.extent, strict=True):
        least, most = synthetic.LIMITS[name] if problem.shape else (1, whole)
        with blame(name):
            for value in getattr(options, name):
                as_whole(value, f"Here, “{name}”", least, most)
    conditions = combinations(**{name: getattr(options, name) for name in EXTENT})
    schemes = options.schemes or default_labels(problem.task_name)
    labels = [label for scheme in schemes for label in _labels(scheme, options)]
    check_combinations(len(labels) * len(conditions))
    return make_plan(
        problem,
        labels,
        options.epsilons,
        options.trials,
        options.seed,
        conditions,
        resolve,
        has_typed_labels=False,
    )


def _labels(scheme: str, options: EnsembleOptions) -> list[str]:
    """One for each combination of the options that mean something to this scheme."""
    publishing = {"publisher": options.publisher, "specializations": options.specializations}
    if issubclass(kind := registry.installed(EnsembleProblem.task_name)[scheme], DirectClassifier):
        return [scheme]
    if not issubclass(kind, CodedScheme):
        return [registry.join_label(scheme, each) for each in combinations(**publishing)]
    ways: list[dict[str, Any]] = []
    for code in options.code:
        ways += combinations(
            **publishing,
            learner=options.learner,
            code=[code],
            width=options.width if code in RANDOM_CODES else (),
            zeros=options.zeros if code == "sparse" else (),
            decoding=options.decoding,
        )
    return [registry.join_label(scheme, each) for each in ways]


def _remarks(labelled: "Labelled", problem: EnsembleProblem, options: EnsembleOptions) -> list[str]:
    remarks = []
    if not problem.shape:
        features = f"{len(labelled.unbounded)} of {len(labelled.features)} features"
        unbounded = f", and the bounds or categories of {features}," if labelled.unbounded else ""
        remarks.append(
            f"The classes{unbounded} are read from the data, which is not private. A real release "
            "would fix them beforehand."
        )
    if options.width != (CodedScheme.width,) and not set(options.code) & set(RANDOM_CODES):
        remarks.append("The width is not used: only the dense and sparse codes have a choice.")
    if options.zeros != (CodedScheme.zeros,) and "sparse" not in options.code:
        remarks.append("The share of zeros is not used: only the sparse code has a choice.")
    return remarks
