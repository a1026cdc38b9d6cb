"""The options of private classification."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from dpcomp.algorithms import registry
from dpcomp.algorithms.ensembles.common.base import DEFAULT_PUBLISHER, CodedScheme
from dpcomp.algorithms.ensembles.common.codes import CODES
from dpcomp.algorithms.ensembles.common.decoding import LOSSES
from dpcomp.algorithms.ensembles.common.learners import LEARNERS
from dpcomp.algorithms.publishing.common.base import MAX_SPECIALIZATIONS, SPECIALIZATIONS
from dpcomp.bench.options import option
from dpcomp.errors import InputError
from dpcomp.planning.common_options import epsilons_option
from dpcomp.tasks.labelled.options import NO_TAXONOMY, LabelledOptions, algorithms_option

FOLDS, MAX_FOLDS = 5, 100


def open_taxonomy(given: Any) -> str | None:
    """Text is a path on this machine, so the site never calls this."""
    from dpcomp.tables.taxonomy import MAX_TAXONOMY_BYTES

    if given is None:
        return None
    if not isinstance(given, str | os.PathLike):
        return json.dumps(given, default=str)
    if str(given).lower() == NO_TAXONOMY and not Path(given).is_file():
        return NO_TAXONOMY
    try:
        with Path(given).expanduser().open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(MAX_TAXONOMY_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot open “{given}”: {error.strerror}.", "taxonomy") from error
    return text if text.strip() else NO_TAXONOMY


def _parse_taxonomy(given: Any) -> str:
    from dpcomp.tables.taxonomy import read_taxonomy  # It loads pandas.

    # A browser's text box changes the line ends, which must not make it another taxonomy.
    text = str(given).replace("\r\n", "\n")
    if text.strip().lower() == NO_TAXONOMY:
        return NO_TAXONOMY
    read_taxonomy(text).check_spelling()
    return text.strip()


def _part(keeping: str, least: int, label: str = "") -> Any:
    help_text = f"{keeping}, or generate this many."
    return option((), help_text, label=label, unset="all", low=least, high=10**9)


class EnsembleOptions(LabelledOptions):
    """Compare ways to learn a classifier privately on SOURCE: a table or a labelled example's name.

    Options from --schemes to --epsilons take lists, and every combination is run. Trials are
    spread over the folds.

    \b
    dpcomp classify adult-marital --epsilons 0.1,1,10
    dpcomp classify people.csv --target job --ignore name --specializations 4,7,10
    """

    folds: int | None = option(
        None,
        "For cross-validation, without a split column.",
        unset=str(FOLDS),
        low=2,
        high=MAX_FOLDS,
    )
    taxonomy: str | None = option(
        None,
        "Trees over categories and bounds of numbers, as JSON. Without one, categories are flat "
        "and bounds come from the data. An example may bring its own.",
        shape="FILE|none",
        control="long text",
        parse=_parse_taxonomy,
        open_file=open_taxonomy,
    )
    schemes: tuple[str, ...] = option(
        (),
        "The ways to learn privately.",
        unset="all",
        among=lambda: registry.installed("ensembles"),
    )
    publisher: tuple[str, ...] = algorithms_option(
        (DEFAULT_PUBLISHER,), "publisher", "publishing", label="Publishers"
    )
    specializations: tuple[int, ...] = option(
        (SPECIALIZATIONS,),
        "How often a table is refined, as in 4, 7.",
        label="Specialisations",
        low=0,
        high=MAX_SPECIALIZATIONS,
    )
    learner: tuple[str, ...] = option(
        (CodedScheme.learner,), "The binary classifier.", label="Learners", among=LEARNERS
    )
    code: tuple[str, ...] = option(
        (CodedScheme.code,),
        "Which classes each classifier tells apart.",
        label="Codes",
        among=CODES,
    )
    width: tuple[int, ...] = option(
        (CodedScheme.width,),
        "A random code's columns. 0 follows the number of classes.",
        label="Width of a random code",
        low=0,
        high=500,
    )
    zeros: tuple[float, ...] = option(
        (CodedScheme.zeros,),
        "The sparse code's share of zeros, up to 0.8.",
        label="Zeros in the sparse code",
        low=0,
        high=0.8,
    )
    decoding: tuple[str, ...] = option((CodedScheme.decoding,), "How votes count.", among=LOSSES)
    classes: tuple[int, ...] = _part("Keep the largest", least=2)
    attributes: tuple[int, ...] = _part("Keep the first", least=1)
    size: tuple[int, ...] = _part("Keep some records at random", least=2, label="Records")
    epsilons: tuple[float, ...] = epsilons_option()

    @classmethod
    def restore(cls, stored: Mapping[str, Any], data: Any, files: Mapping[str, bytes]) -> Self:
        """A taxonomy that has run is not checked for its spelling again."""
        taxonomy = stored.get("taxonomy")
        options = super().restore({**stored, "taxonomy": None}, data, files)
        return options.changed(taxonomy=str(taxonomy) if taxonomy else None)
