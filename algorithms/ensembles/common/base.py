"""The contract of a scheme."""

import functools
import importlib
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from dpcomp.algorithms import registry
from dpcomp.algorithms.base import Algorithm, ParameterValue, choice, parameter
from dpcomp.algorithms.ensembles.common import codes
from dpcomp.algorithms.ensembles.common.decoding import LOSSES
from dpcomp.algorithms.ensembles.common.learners import LEARNERS
from dpcomp.algorithms.learning import learning
from dpcomp.algorithms.publishing.common.base import Publisher
from dpcomp.algorithms.publishing.common.table import Published
from dpcomp.algorithms.records import Records
from dpcomp.errors import InputError
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.privacy.neighbours import Neighbours
from dpcomp.privacy.noise import Floats, Ints, Stream

DEFAULT_PUBLISHER = "diffgen"


def find_publisher(name: str) -> type[Publisher]:
    installed = registry.installed("publishing")
    found = installed.get(name)
    if not (found and issubclass(found, Publisher) and found.guarantee is Guarantee.PURE_DP):
        raise InputError(
            f"There is no private publisher “{name}”. Choose from {', '.join(installed)}.",
            "publisher",
        )
    return found


@dataclass(frozen=True, eq=False)
class Releases:
    """All that leaves the curator."""

    tables: list[Published]
    code: Ints | None = None
    delta: int = 1
    """The most tables that one record enters."""
    is_by_column: bool = False
    """Whether each table holds the two sides of one column of the code, in place of the classes."""


@dataclass(frozen=True, kw_only=True)
class Scheme(Algorithm):
    """The curator publishes. The client then predicts, and never sees a training record."""

    publisher: Publisher = field(default_factory=lambda: find_publisher(DEFAULT_PUBLISHER)())

    @abstractmethod
    def publish(self, records: Records, budget: Budget, stream: Stream) -> Releases: ...

    @abstractmethod
    def predict(self, releases: Releases, values: Floats, coins: np.random.Generator) -> Ints:
        """Learn from the releases, and classify attributes × cases. Call it within `learning`."""

    def declines(self, classes: int) -> str | None:
        return None

    def classifiers(self, classes: int) -> int:
        """How many are trained, for estimates of time."""
        return 1

    def passes(self, classes: int) -> float:
        """How often the publisher reads each record, for estimates of time."""
        return 1

    @classmethod
    def from_text(cls, texts: Mapping[str, str]) -> Self:
        """Parameters that the scheme does not have are its publisher's."""
        own = {name: text for name, text in texts.items() if name in cls.declared()}
        others = {name: text for name, text in texts.items() if name not in own}
        publisher = find_publisher(others.pop("publisher", DEFAULT_PUBLISHER)).from_text(others)
        return replace(super().from_text(own), publisher=publisher)

    @property
    def parameters(self) -> dict[str, ParameterValue]:
        named = f"{self.publisher.name} {self.publisher.version}"
        return {**super().parameters, "publisher": named, **self.publisher.parameters}

    @property
    def neighbours(self) -> Neighbours:
        return self.publisher.neighbours

    @classmethod
    @functools.cache
    def warm_up(cls) -> None:
        for publisher in registry.installed("publishing").values():
            publisher.warm_up()
        with learning():
            importlib.import_module("sklearn.tree")


@dataclass(frozen=True, kw_only=True)
class CodedScheme(Scheme):
    """A scheme with one binary classifier for each column of an output code."""

    learner: str = choice("svm", "the binary classifier", among=LEARNERS)
    code: str = choice("1-1", "how classes become binary problems", among=codes.CODES)
    decoding: str = choice("exponential", "the loss that finds the nearest class", among=LOSSES)
    width: int = parameter(0, "a random code's columns; 0 follows the classes", low=0, high=500)
    zeros: float = parameter(0.5, "the sparse code's share of zeros", low=0, high=0.8)

    def draw_code(self, classes: int, stream: Stream) -> Ints:
        return codes.make_code(self.code, classes, self.width, self.zeros, stream.coins)

    def declines(self, classes: int) -> str | None:
        if self.code == "exhaustive" and classes > codes.MAX_EXHAUSTIVE_CLASSES:
            return f"the exhaustive code takes at most {codes.MAX_EXHAUSTIVE_CLASSES} classes"
        return None

    def classifiers(self, classes: int) -> int:
        return codes.code_width(self.code, classes, self.width)
