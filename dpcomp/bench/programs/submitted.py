"""Programs as algorithms. Each task's subclass of `Submitted` sends the request of that task."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from dpcomp.algorithms import registry
from dpcomp.algorithms.base import Algorithm, ParameterValue, read_parameter
from dpcomp.bench.programs.conversation import Message
from dpcomp.bench.programs.manifest import is_parameter_value
from dpcomp.bench.programs.package import open_package
from dpcomp.bench.programs.program import Program, Reply, own_program
from dpcomp.bench.programs.replies import read_output, read_steps
from dpcomp.bench.task import get_task
from dpcomp.errors import InputError
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.neighbours import Neighbours
from dpcomp.privacy.noise import Floats, Noise, Stream
from dpcomp.privacy.tape import Tape

_BYTES_PER_NUMBER, _SPARE_BYTES = 32, 2**20
_TRACE_BYTES = 2**25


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
        for name in (
            "summary",
            "citation",
            "guarantee",
            *(kind for kind in ("dimensions", "problems") if hasattr(self, kind)),
        ):
            object.__setattr__(self, name, getattr(manifest, name))

    @property
    def parameters(self) -> dict[str, ParameterValue]:
        return dict(self.values)

    @property
    def neighbours(self) -> Neighbours:
        return self.program.manifest.neighbours

    @property
    def is_traced(self) -> bool:
        return self.program.manifest.traced

    @property
    def is_seeded(self) -> bool:
        return self.program.manifest.seeded

    @property
    def packages(self) -> tuple[str, ...]:
        return self.program.manifest.packages

    def privacy_facts(self, budget: Budget) -> dict[str, float]:
        """Hand the whole budget over, as a request's `epsilon`, with `delta`, or `rho`."""
        delta = {"delta": budget.delta} if budget.delta else {}
        return {budget.unit: budget.spend_rest("program"), **delta}

    def ask(
        self,
        streams: Iterable[Stream],
        read: Callable[[Message], Reply],
        most_numbers: int,
        **facts: Any,
    ) -> list[Reply]:
        """Send `facts` with a seed from each stream, and `read` the reply to each seed."""
        request, tapes = self._request(list(streams), facts)
        most_bytes = _SPARE_BYTES + _BYTES_PER_NUMBER * most_numbers
        if not tapes:
            return self.program.ask(request, most_bytes, read)
        replies = self.program.ask(request, most_bytes + _TRACE_BYTES, lambda reply: reply)
        for tape, reply in zip(tapes, replies, strict=True):
            tape.steps += read_steps(reply)
        return [*map(read, replies)]

    def ask_in_turns(
        self, streams: Sequence[Stream], turns: Sequence[Message], **facts: Any
    ) -> Floats:
        """Send each turn after the reply to the one before. Returns trials × turns.

        `facts` go with the first. A reply has a number for each stream, under the key `output`.
        """
        first, tapes = self._request(streams, facts)
        most_bytes = _SPARE_BYTES + _BYTES_PER_NUMBER * len(streams) + _TRACE_BYTES * bool(tapes)
        traces: list[Any] = []

        def read(reply: Message) -> Floats:
            traces[:] = reply.get("traces", ()) if tapes else ()
            return read_output(reply, len(streams))

        outputs = self.program.ask_in_turns([first | turns[0], *turns[1:]], most_bytes, read)
        for tape, trace in zip(tapes, traces + [{}] * len(tapes), strict=False):
            tape.steps += read_steps(trace)
        return np.transpose(outputs)

    def _request(self, streams: Sequence[Stream], facts: Message) -> tuple[Message, list[Tape]]:
        # Below 2^53, a whole number is exact in every language's JSON reader.
        seeds = [int(each.coins.random() * 2**53) for each in streams]
        request = {"parameters": self.parameters, **facts, "seeds": seeds}
        if tapes := [each for each in streams if isinstance(each, Tape)]:
            request["replay"] = [[np.ravel(result) for result in x.results or ()] for x in tapes]
        return request, tapes

    def ask_numbers(self, stream: Stream, size: int, **facts: Any) -> Floats:
        """Run one trial, whose reply has `size` numbers under the key `output`."""
        return self.ask([stream], lambda reply: read_output(reply, size), size, **facts)[0]


Trials = Callable[[Noise], Sequence[Any]]
"""An algorithm's outputs on one input: an array for each stream."""


@dataclass(frozen=True)
class Submissions:
    """How a task takes programs."""

    algorithm: type[Submitted]
    _: KW_ONLY
    python_adapter: Path | None = None
    """A file whose `arguments` and `reply` take the place of those in `host.py`."""
    awkward: Callable[[Any], Mapping[str, Trials]] = lambda algorithm: {}
    """Small inputs, by title, that a program must also take."""
    within_label: Callable[[str], Algorithm | None] = lambda label: None
    """For a label that names a program as one of its parameters."""
    starters: Mapping[str, str] = field(default_factory=dict)
    """The bundled example programs, each with a few words."""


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
    submissions: Submissions = get_task(program.manifest.task).part("submissions")
    return submissions.algorithm(program=program, values={**defaults, **chosen})


def resolve_local(task: str, label: str) -> Algorithm:
    """`registry.resolve`, where a label may also hold a path. The site never calls this."""
    name, texts = registry.split_label(label)
    if registry.is_program(name):
        return as_algorithm(open_program(name, task), texts)
    names_program = any(map(registry.is_program, texts.values()))
    submissions = get_task(task).part("submissions") if names_program else None
    return (submissions and submissions.within_label(label)) or registry.resolve(task, label)


def open_program(path: str, task: str) -> Program:
    package = open_package(path)
    if package.manifest.task != task:
        raise InputError(
            f"{path} is for the task {package.manifest.task}, not {task}. Its manifest names the "
            "task."
        )
    return own_program(package)
