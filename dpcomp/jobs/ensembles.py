"""The classification job: a labelled table and options become plans that compare the schemes."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

from dpcomp.algorithms import registry
from dpcomp.algorithms.ensembles.common.base import DEFAULT_PUBLISHER, CodedScheme
from dpcomp.algorithms.ensembles.common.codes import CODES, RANDOM_CODES
from dpcomp.algorithms.ensembles.common.decoding import LOSSES
from dpcomp.algorithms.ensembles.common.learners import LEARNERS
from dpcomp.algorithms.publishing.common.base import MAX_SPECIALIZATIONS, SPECIALIZATIONS
from dpcomp.bench.ensembles.problem import EXTENT, EnsembleProblem
from dpcomp.bench.labelled import synthetic
from dpcomp.bench.labelled.pool import Pool
from dpcomp.bench.plan import NothingRunsError, Plan, Resolve, default_labels, make_plan
from dpcomp.bundled.labelled import TableExample
from dpcomp.errors import InputError, blame
from dpcomp.jobs import ensemble_sweeps
from dpcomp.jobs.labelled import (
    NO_TAXONOMY,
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
from dpcomp.jobs.options import EPSILONS, parse_epsilons
from dpcomp.jobs.sources import Data
from dpcomp.jobs.typed import Parsers, as_whole, choices, numbers, wholes

if TYPE_CHECKING:
    from dpcomp.tables.labelled import Labelled

FOLDS, MAX_FOLDS = 5, 100


@dataclass(frozen=True)
class EnsembleOptions(LabelledOptions):
    """Each combination of the lists is run. An empty list takes all there is."""

    taxonomy: str | None = None
    """Its JSON text, or `NO_TAXONOMY`. None leaves the choice to an example."""
    schemes: tuple[str, ...] = ()
    publisher: tuple[str, ...] = (DEFAULT_PUBLISHER,)
    specializations: tuple[int, ...] = (SPECIALIZATIONS,)
    learner: tuple[str, ...] = (CodedScheme.learner,)
    code: tuple[str, ...] = (CodedScheme.code,)
    width: tuple[int, ...] = (CodedScheme.width,)
    zeros: tuple[float, ...] = (CodedScheme.zeros,)
    decoding: tuple[str, ...] = (CodedScheme.decoding,)
    classes: tuple[int, ...] = ()
    attributes: tuple[int, ...] = ()
    size: tuple[int, ...] = ()
    epsilons: tuple[float, ...] = EPSILONS
    folds: int | None = None

    @classmethod
    def parsers(cls) -> Parsers:
        return {
            **super().parsers(),
            "taxonomy": _parse_taxonomy,
            "schemes": choices("scheme", lambda: registry.installed(EnsembleProblem.task_name)),
            "publisher": algorithms_or_paths("publisher", "publishing"),
            "specializations": wholes("The number of specialisations", 0, MAX_SPECIALIZATIONS),
            "learner": choices("learner", lambda: LEARNERS),
            "code": choices("code", lambda: CODES),
            "width": wholes("A code's width", 0, 500),
            "zeros": numbers("The share of zeros", 0, 0.8),
            "decoding": choices("decoding", lambda: LOSSES),
            "classes": wholes("The number of classes", 2, 10**9),
            "attributes": wholes("The number of attributes", 1, 10**9),
            "size": wholes("The size", 2, 10**9),
            "epsilons": parse_epsilons,
            "folds": lambda given: as_whole(given, "The number of folds", 2, MAX_FOLDS),
        }

    @classmethod
    def restore(cls, **stored: Any) -> Self:
        taxonomy = stored.pop("taxonomy", None)
        return replace(cls.parse(**stored), taxonomy=str(taxonomy) if taxonomy else None)


def _parse_taxonomy(given: Any) -> str:
    from dpcomp.tables.taxonomy import read_taxonomy  # It loads pandas.

    # A browser's text box changes the line ends, which must not make it another taxonomy.
    text = str(given).replace("\r\n", "\n")
    if text.strip().lower() == NO_TAXONOMY:
        return NO_TAXONOMY
    read_taxonomy(text).check_spelling()
    return text.strip()


def is_default_taxonomy(taxonomy: str, example: TableExample | None) -> bool:
    """Whether leaving the option out gives the same."""
    own = example and example.taxonomy_text()
    return taxonomy.split() == (own or NO_TAXONOMY).split()


def plan_ensembles(
    data: Data,
    options: EnsembleOptions,
    example: TableExample | None = None,
    *,
    with_sweeps: bool = False,
    resolve: Resolve = registry.resolve,
) -> LabelledJob:
    if options.folds and options.split:
        raise InputError("Give folds or a split column, not both.", "folds")
    options = replace(
        options, **example_roles(options, example, is_split_otherwise=bool(options.folds))
    )
    if not options.taxonomy or is_default_taxonomy(options.taxonomy, example):
        options = replace(options, taxonomy=example.taxonomy_text() if example else None)
    labelled = label_data(data, options, options.taxonomy)
    options = replace(options, **exact_columns(data, options))
    if list(options.schemes) == default_labels(EnsembleProblem.task_name):
        options = replace(options, schemes=())
    problem = _problem(labelled, options, example)
    plan, remarks = _plan(problem, options, resolve), _remarks(labelled, problem, options)
    sweeps = {}
    if with_sweeps:
        for name, changes in ensemble_sweeps.changes(options, plan).items():
            # One that compares the ensembles has nothing to show if only NoEns can run.
            with suppress(NothingRunsError):
                sweeps[name] = _plan(problem, replace(options, **changes), resolve)
    return LabelledJob(plan, labelled, options, remarks, sweeps, is_generated=bool(problem.shape))


def is_generated(example: TableExample | None, features: int, taxonomy: str | None) -> bool:
    """With fewer features or a taxonomy, a synthetic problem is a table like any other."""
    return bool(example and not example.file) and features == synthetic.ATTRIBUTES and not taxonomy


def _problem(
    labelled: "Labelled", options: EnsembleOptions, example: TableExample | None
) -> EnsembleProblem:
    records = labelled.records
    if example and is_generated(example, len(records.attributes), options.taxonomy):
        source = Pool(synthetic.generate(example.name))
        return EnsembleProblem(source, options.folds or FOLDS, example.name)
    folds = options.folds or min(FOLDS, len(records))
    if folds > len(records):
        raise InputError(f"{len(records)} records cannot fill {folds} folds. Use fewer.", "folds")
    return EnsembleProblem(Pool(records, labelled.is_test), folds)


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
    if not issubclass(registry.installed(EnsembleProblem.task_name)[scheme], CodedScheme):
        return [label_of(scheme, each) for each in combinations(**publishing)]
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
    return [label_of(scheme, each) for each in ways]


def _remarks(labelled: "Labelled", problem: EnsembleProblem, options: EnsembleOptions) -> list[str]:
    remarks = []
    if not problem.shape:
        features = f"{len(labelled.unbounded)} of {len(labelled.features)} features"
        unbounded = f", and the bounds or categories of {features}," if labelled.unbounded else ""
        remarks.append(
            f"The classes{unbounded} are read from the data, which is not private. A real release "
            "would fix them beforehand."
        )
    if options.width != EnsembleOptions.width and not set(options.code) & set(RANDOM_CODES):
        remarks.append("The width is not used: only the dense and sparse codes have a choice.")
    if options.zeros != EnsembleOptions.zeros and "sparse" not in options.code:
        remarks.append("The share of zeros is not used: only the sparse code has a choice.")
    return remarks
