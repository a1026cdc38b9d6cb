"""What every algorithm declares, whatever its task."""

import dataclasses
import math
import numbers
from abc import ABC
from collections.abc import Collection, Mapping
from typing import Any, ClassVar, Self, TypeVar

import numpy as np

from dpcomp.errors import InputError
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.privacy.neighbours import Neighbours
from dpcomp.privacy.targets import Target
from dpcomp.released import SHOWN_PARAMETERS
from dpcomp.spelling import option_text

ParameterValue = bool | int | float | str
_Value = TypeVar("_Value", bool, int, float, str)
_WANTED = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def parameter(
    default: _Value, meaning: str, *, low: float = -math.inf, high: float = math.inf
) -> _Value:
    """Declare a parameter. Its type is its default's, and `low` and `high` are both allowed."""
    return dataclasses.field(
        default=default, metadata={"meaning": meaning, "low": low, "high": high}
    )


def choice(default: str, meaning: str, *, among: Collection[str]) -> str:
    """Declare a parameter whose value is one of some names."""
    return dataclasses.field(default=default, metadata={"meaning": meaning, "among": among})


def shown_parameter(name: str) -> str:
    return SHOWN_PARAMETERS.get(name, name)


def read_parameter(subject: str, kind: type, text: str) -> ParameterValue:
    try:
        value: ParameterValue = {"true": True, "false": False}[text] if kind is bool else kind(text)
    except (KeyError, ValueError):
        raise InputError(f"{subject} must be {_WANTED[kind]}, not “{text}”.") from None
    return value


def _is_of_kind(value: object, kind: type) -> bool:
    if kind is str:
        return isinstance(value, str)
    if isinstance(value, bool | np.bool_):
        return kind is bool
    return kind is not bool and isinstance(value, numbers.Integral if kind is int else numbers.Real)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Algorithm(ABC):
    """An algorithm with its parameters chosen: the fields made by `parameter` or `choice`."""

    name: ClassVar[str]
    summary: ClassVar[str]
    citation: ClassVar[str]
    guarantee: ClassVar[Guarantee] = Guarantee.PURE_DP
    # Part of every setting's key: raise it whenever the same seed would give another output.
    version: ClassVar[int] = 1

    def __post_init__(self) -> None:
        for field in self.declared().values():
            value = getattr(self, field.name)
            if among := field.metadata.get("among"):
                if value not in among:
                    raise InputError(
                        f"There is no {field.name} “{value}”. Choose from {', '.join(among)}.",
                        field.name,
                    )
                continue
            kind: Any = type(field.default)
            if not _is_of_kind(value, kind):
                raise InputError(
                    f"{field.name} of {self.name} must be {_WANTED[kind]}, not {value!r}."
                )
            low, high = field.metadata["low"], field.metadata["high"]
            if kind is not str and not low <= value <= high:
                raise InputError(
                    f"{shown_parameter(field.name)} of {self.name} must be from {low:,.15g} to "
                    f"{high:,.15g}, not {value}."
                )
            # Parameters are hashed as text, where 10 and 10.0 would be two settings.
            object.__setattr__(self, field.name, kind(value))

    @classmethod
    def declared(cls) -> dict[str, dataclasses.Field[Any]]:
        return {field.name: field for field in dataclasses.fields(cls) if field.metadata}

    @classmethod
    def meanings(cls) -> dict[str, str]:
        """What each parameter does, by `name=default` as a user would type it."""
        return {
            f"{shown_parameter(name)}={option_text(field.default).lower()}": field.metadata[
                "meaning"
            ]
            for name, field in cls.declared().items()
        }

    @classmethod
    def from_text(cls, texts: Mapping[str, str]) -> Self:
        """Build the algorithm from parameter values as a user types them."""
        fields = cls.declared()
        own_names = {shown_parameter(name): name for name in fields}
        if len(named := {own_names.get(name, name): x for name, x in texts.items()}) < len(texts):
            raise InputError(f"Give each parameter of {cls.name} once.")
        for name in (texts := named):
            if name not in fields:
                offer = f"It takes {', '.join(own_names)}." if fields else "It takes none."
                raise InputError(f"{cls.name} has no parameter “{name}”. {offer}")
        values = {
            name: read_parameter(
                f"{shown_parameter(name)} of {cls.name}", type(fields[name].default), text
            )
            for name, text in texts.items()
        }
        return cls(**values)

    @property
    def is_seeded(self) -> bool:
        """Whether the same seed gives the same output."""
        return True

    @property
    def packages(self) -> tuple[str, ...]:
        """Those that it needs beyond DPComp's own, each with its version."""
        return ()

    @property
    def is_traced(self) -> bool:
        """Whether true values reach its output through a `Stream` alone. The audit checks it."""
        return type(self).__module__.startswith("dpcomp.algorithms.")

    def for_target(self, target: Target) -> "Algorithm":
        """The form of it that runs under a privacy target."""
        return self

    @classmethod
    def warm_up(cls) -> None:
        """Compile or load machine code now, so that no trial waits for it or is charged for it."""
        return

    @property
    def parameters(self) -> dict[str, ParameterValue]:
        return {name: getattr(self, name) for name in self.declared()}

    @property
    def neighbours(self) -> Neighbours:
        """An algorithm may instead declare them by `public`, as a submitted program does."""
        is_moved = {*Neighbours.RECORD_MOVED.public} <= {*self.public}
        return Neighbours.RECORD_MOVED if is_moved else Neighbours.RECORD_ADDED

    @property
    def public(self) -> tuple[str, ...]:
        """Facts about the data that the algorithm uses without paying for them."""
        return () if type(self).neighbours is Algorithm.neighbours else self.neighbours.public
