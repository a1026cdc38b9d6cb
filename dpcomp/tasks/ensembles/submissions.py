"""Programs as publishers."""

import functools
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from dpcomp.algorithms import registry
from dpcomp.algorithms.base import Algorithm
from dpcomp.algorithms.publishing.common.base import Publisher
from dpcomp.algorithms.publishing.common.table import Cut, Published
from dpcomp.algorithms.records import Attribute, Records
from dpcomp.bench.programs.conversation import Message
from dpcomp.bench.programs.replies import field_of, read_numbers, shaped
from dpcomp.bench.programs.submitted import (
    Submissions,
    Submitted,
    Trials,
    as_algorithm,
    open_program,
)
from dpcomp.bench.setting import TrialError
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Noise, Stream
from dpcomp.tasks.ensembles.problem import EnsembleProblem, published_numbers

MAX_CELLS = 20_000
_AWKWARD_ATTRIBUTES = (Attribute(0, 10), Attribute(0, 3, ((0, 1, 2, 3),)))


@dataclass(frozen=True, kw_only=True)
class SubmittedPublisher(Submitted, Publisher):
    def publish(self, records: Records, budget: Budget, stream: Stream) -> Published:
        (table,) = self.publish_each(records, budget.spend_rest("program"), Noise([stream]))
        return table

    def publish_each(self, records: Records, epsilon: float, noise: Noise) -> Iterable[Published]:
        return self.ask(
            noise,
            lambda reply: _read_published(reply, records),
            MAX_CELLS * (records.classes + 1),
            epsilon=float(epsilon),
            attributes=[asdict(attribute) for attribute in records.attributes],
            classes=records.classes,
            values=np.ascontiguousarray(records.values.T),
            labels=np.ascontiguousarray(records.labels),
        )


def _read_published(reply: Message, records: Records) -> Published:
    attributes, cuts = records.attributes, field_of(reply, "cuts")
    if not isinstance(cuts, list) or len(cuts) != len(attributes):
        raise TrialError(f"expected one list of cuts for each of the {len(attributes)} attributes")
    edges = []
    for index, (attribute, given) in enumerate(zip(attributes, cuts, strict=True)):
        points = read_numbers(given, "cuts")
        edges.append(np.concatenate([[attribute.lo], points.ravel(), [attribute.hi]]))
        if points.ndim != 1 or (points.size and (np.diff(edges[-1]) <= 0).any()):
            raise TrialError(
                f"expected the cuts of attribute {index} to rise, and to lie strictly between "
                f"{attribute.lo:g} and {attribute.hi:g}"
            )
    cut = Cut(attributes, tuple(edges))
    if cut.cells > MAX_CELLS:
        raise TrialError(f"expected cuts that make at most {MAX_CELLS:,} cells")
    counts = read_numbers(field_of(reply, "counts"), "counts")
    return Published(cut, shaped(counts, (cut.cells, records.classes), "counts").clip(0).round())


def _awkward(publisher: Publisher) -> dict[str, Trials]:
    values, labels = np.array([[0, 2.5, 10], [2, 0, 0]]), np.array([0, 2, 2])
    records = Records(_AWKWARD_ATTRIBUTES, 3, values, labels)
    tables = {"a table of 3 records": records, "an empty table": records.take(labels[:0])}
    return {
        title: functools.partial(published_numbers, publisher, table, 1.0)
        for title, table in tables.items()
    }


def _scheme_with_program(label: str) -> Algorithm | None:
    name, texts = registry.split_label(label)
    if not registry.is_program(texts.get("publisher", "")):
        return None
    program = open_program(texts.pop("publisher"), EnsembleProblem.task_name)
    if "specializations" not in program.manifest.parameters:
        texts.pop("specializations", None)
    scheme = registry.installed(EnsembleProblem.task_name)[name]
    own = {key: texts.pop(key) for key in scheme.declared() if key in texts}
    publisher = as_algorithm(program, texts)
    return replace(scheme.from_text(own), publisher=publisher)  # type: ignore[call-arg]


SUBMISSIONS = Submissions(
    SubmittedPublisher,
    python_adapter=Path(__file__).with_name("python_adapter.py"),
    awkward=_awkward,
    within_label=_scheme_with_program,
    starters={"publisher.py": "Private classification, in Python"},
)
