"""Programs as algorithms of the three tasks. Each sends the request of its task."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from dpcomp.algorithms import registry
from dpcomp.algorithms.base import Algorithm, ParameterValue, read_parameter
from dpcomp.algorithms.budget import Budget
from dpcomp.algorithms.noise import Floats, Noise, Stream
from dpcomp.algorithms.publishing.common.base import Publisher
from dpcomp.algorithms.publishing.common.table import Published
from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.algorithms.ranges.common.queries import Workload
from dpcomp.algorithms.records import Records
from dpcomp.algorithms.resampling.base import Resampler
from dpcomp.bench.programs import replies
from dpcomp.bench.programs.conversation import Message
from dpcomp.bench.programs.manifest import is_parameter_value
from dpcomp.bench.programs.package import open_package
from dpcomp.bench.programs.program import Program, Reply, own_program
from dpcomp.errors import InputError

_BYTES_PER_NUMBER, _SPARE_BYTES = 32, 2**20


@dataclass(frozen=True, kw_only=True)
class Submitted(Algorithm):
    """Its privacy is its author's claim. DPComp can only audit it."""

    # The version is the content's hash, so the same files give the same trials under any name.
    name = "submission"

    program: Program
    values: Mapping[str, ParameterValue] = field(hash=False)
    """Of all its parameters."""

    def __post_init__(self) -> None:
        manifest = self.program.manifest
        object.__setattr__(self, "version", int(self.program.package.digest, 16))
        for name in ("summary", "citation", "dimensions"):
            object.__setattr__(self, name, getattr(manifest, name))

    @property
    def parameters(self) -> dict[str, ParameterValue]:
        return dict(self.values)

    @property
    def public(self) -> tuple[str, ...]:
        return self.program.manifest.public

    def _ask(
        self,
        coins: Iterable[np.random.Generator],
        read: Callable[[Message], Reply],
        most_numbers: int,
        **facts: Any,
    ) -> list[Reply]:
        # Below 2^53, a whole number is exact in every language's JSON reader.
        seeds = [int(each.random() * 2**53) for each in coins]
        request = {"parameters": self.parameters, **facts, "seeds": seeds}
        return self.program.ask(request, _SPARE_BYTES + _BYTES_PER_NUMBER * most_numbers, read)


@dataclass(frozen=True, kw_only=True)
class SubmittedRanges(Submitted, RangeAlgorithm):
    nanoseconds_per_cell = 300

    def release(self, x: Floats, workload: Workload, budget: Budget, noise: Noise) -> Floats:
        queries = workload.listed
        estimates = self._ask(
            (stream.coins for stream in noise),
            lambda reply: replies.read_estimate(reply, x.shape),
            x.size,
            epsilon=budget.spend_rest("program"),
            shape=x.shape,
            x=x.ravel() if (x % 1).any() else x.ravel().astype(np.int64),
            workload={end: np.ascontiguousarray(getattr(queries, end)) for end in ("lo", "hi")},
        )
        return replies.checked(np.array(estimates), "estimate")


@dataclass(frozen=True, kw_only=True)
class SubmittedPublisher(Submitted, Publisher):
    def publish(self, records: Records, budget: Budget, stream: Stream) -> Published:
        (table,) = self.publish_each(records, budget.spend_rest("program"), Noise([stream]))
        return table

    def publish_each(self, records: Records, epsilon: float, noise: Noise) -> Iterable[Published]:
        return self._ask(
            (stream.coins for stream in noise),
            lambda reply: replies.read_published(reply, records),
            replies.MAX_CELLS * (records.classes + 1),
            epsilon=float(epsilon),
            attributes=[asdict(attribute) for attribute in records.attributes],
            classes=records.classes,
            values=np.ascontiguousarray(records.values.T),
            labels=np.ascontiguousarray(records.labels),
        )


@dataclass(frozen=True, kw_only=True)
class SubmittedResampler(Submitted, Resampler):
    def resample(self, group: Floats, spans: Floats, coins: np.random.Generator) -> Floats:
        (records,) = self._ask(
            [coins],
            lambda reply: replies.read_records(reply, group),
            replies.MAX_GROWTH * group.size,
            group=np.ascontiguousarray(group),
            spans=spans,
        )
        return records


_BY_TASK: dict[str, type[Submitted]] = {
    "ranges": SubmittedRanges,
    "ensembles": SubmittedPublisher,
    "resampling": SubmittedResampler,
}


def as_algorithm(program: Program, texts: Mapping[str, str] | None = None) -> Submitted:
    """`texts` are values of its parameters, as a user types them."""
    defaults, chosen = program.manifest.parameters, {}
    for name, text in (texts or {}).items():
        if name not in defaults:
            offer = f"It declares {', '.join(defaults) or 'none'}."
            raise InputError(f"The program has no parameter “{name}”. {offer}")
        chosen[name] = read_parameter(f"{name} of the program", type(defaults[name]), text)
        if not is_parameter_value(chosen[name]):
            raise InputError(f"{name} of the program is too large: “{text}”.")
    return _BY_TASK[program.manifest.task](program=program, values={**defaults, **chosen})


def resolve_local(task: str, label: str) -> Algorithm:
    """`registry.resolve`, where a label may also hold a path. The site never calls this."""
    name, texts = registry.split_label(label)
    if registry.is_path(name):
        return as_algorithm(_open_program(name, task), texts)
    if task != "ensembles" or not registry.is_path(texts.get("publisher", "")):
        return registry.resolve(task, label)
    program = _open_program(texts.pop("publisher"), task)
    if "specializations" not in program.manifest.parameters:
        texts.pop("specializations", None)
    scheme = registry.installed(task)[name]
    own = {key: texts.pop(key) for key in scheme.declared() if key in texts}
    publisher = as_algorithm(program, texts)
    return replace(scheme.from_text(own), publisher=publisher)  # type: ignore[call-arg]


def _open_program(path: str, task: str) -> Program:
    package = open_package(path)
    if package.manifest.task != task:
        raise InputError(
            f"{path} is for the task {package.manifest.task}, not {task}. Its manifest names the "
            "task."
        )
    return own_program(package)
