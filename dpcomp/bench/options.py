"""Options, declared once. Flags, keywords, API fields and form fields are all made from them."""

import functools
import math
import types
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self, TypeVar, Union, get_args, get_origin

import pydantic

from dpcomp.errors import InputError, blame
from dpcomp.spelling import (
    AmbiguousList,
    as_number,
    minding_commas,
    option_text,
    several,
    without_marks,
)
from dpcomp.wording import PublicNote


@dataclass(frozen=True, kw_only=True)
class Option:
    """All that the ways in know about one option. `option` declares it."""

    label: str = ""
    """On a form. By default its name."""
    shape: str = ""
    """Of its value in a command's help, as in LO:HI."""
    unset: str = ""
    """In words, what happens without it, where its default does not say."""
    low: float = -math.inf
    high: float = math.inf
    among: Collection[str] | Callable[[], Collection[str]] = ()
    """The names to choose from. A function is called late, as listing algorithms loads them."""
    control: Literal["", "column", "columns", "long text"] = ""
    """What a form offers, where the type does not decide it."""
    is_essential: bool = False
    """A form shows it at once, and not among the further options."""
    may_be_blank: bool = False
    """Of a list to choose from: a form with no box ticked takes the default."""
    is_local: bool = False
    """Only commands and Python take it, because it may name a program of this machine."""
    parse: Callable[[Any], Any] | None = None
    """For a spelling of its own. It raises `InputError`."""
    spell: Callable[[Any], str] = option_text
    """The text that is read back as this value."""
    open_file: Callable[[Any], Any] | None = None
    """On the user's own machine, this is applied first: the value may be a path there."""

    # From the field that holds it.
    name: str = ""
    help: str = ""
    default: Any = None
    item_type: type = str
    is_list: bool = False
    is_required: bool = False

    @property
    def is_flag(self) -> bool:
        """Whether a command takes it without a value."""
        return self.item_type is bool and not self.default

    @property
    def title(self) -> str:
        return self.label or self.name.replace("_", " ").capitalize()

    @property
    def choices(self) -> list[str]:
        return [*map(str, self.among() if callable(self.among) else self.among)]

    def text(self, value: Any) -> str:
        """Of a value, or of its stored form."""
        if value is None or isinstance(value, str):
            return value or ""
        return self.spell(value)

    @property
    def described(self) -> str:
        """Its help, with the choices and the default."""
        choices = f" Choose from {', '.join(self.choices)}." if self.among else ""
        default = self.unset or (self.item_type is not bool and self.text(self.default))
        return f"{self.help}{choices}" + (f" Default: {default}." if default else "")

    def read(self, given: Any, convert: Callable[[Any], Any]) -> Any:
        """`convert` is pydantic's conversion to the declared type."""
        if self.parse:
            return self.parse(given)
        if not self.is_list:
            return self._read_item(given, convert)
        read = several(lambda item: self._read_item(item, lambda value: convert([value])[0]))
        if self.item_type in (int, float):
            read = minding_commas(read, whole=self.item_type is int)
        return read(given)

    def _read_item(self, given: Any, convert: Callable[[Any], Any]) -> Any:
        if self.among:
            known = {name.lower(): name for name in self.choices}
            if (typed := str(given).strip().lower()) not in known:
                noun, choices = self.name.removesuffix("s"), ", ".join(self.choices)
                raise InputError(f"There is no {noun} “{given}”. Choose from {choices}.")
            return convert(self.item_type(known[typed]))
        plain, wanted = _TYPES[self.item_type]
        with suppress(pydantic.ValidationError):
            value = convert(plain(given))
            if self.item_type not in (int, float) or self.low <= value <= self.high:
                return value
        is_closed = math.isfinite(self.low) and math.isfinite(self.high)
        words = ("from", "to") if is_closed else ("of at least", "of at most")
        ends = dict(zip(words, (self.low, self.high), strict=True))
        limits = "".join(f" {word} {x:,}" for word, x in ends.items() if math.isfinite(x))
        subject = ("each of " * self.is_list + self.name.replace("_", " ")).capitalize()
        raise InputError(f"{subject} must be {wanted}{limits}, not “{str(given).strip()}”.")


_TYPES: dict[type, tuple[Callable[[Any], Any], str]] = {
    int: (without_marks, "a whole number"),
    float: (as_number, "a number"),
    bool: (str, "true or false"),
    str: (str, "text"),
}


def option(default: Any, help: str, **facts: Any) -> Any:
    """Declare an option, with any fields of `Option`. A tuple's values are typed with commas."""
    declared = pydantic.Field(default, description=help)
    declared.metadata.append(Option(**facts))
    return declared


def column(help: str, **facts: Any) -> Any:
    """Declare an option that names a column of the table. With `unset`, a form may leave it out."""
    return option(None, help, **{"control": "column", "shape": "COLUMN"} | facts)


_Model = TypeVar("_Model", bound=type)


class _Absent:
    def __get__(self, instance: object, owner: type) -> Any:
        raise AttributeError("schema")


def free_the_name_schema(model: _Model) -> _Model:
    """Let its subclasses have a field of that name, which is also an old method of pydantic's."""
    type.__setattr__(model, "schema", _Absent())
    return model


@free_the_name_schema
class Options(pydantic.BaseModel):
    """Its fields are made by `option` or `column`. Values are given as text, or as they are."""

    model_config = pydantic.ConfigDict(
        frozen=True, extra="forbid", arbitrary_types_allowed=True, allow_inf_nan=False
    )

    takes_counts: ClassVar[bool] = False
    """Whether an array of counts can stand in for the table."""

    @classmethod
    @functools.cache
    def declared(cls) -> dict[str, Option]:
        """Those that most tasks have come last."""
        fields = sorted(cls.model_fields.items(), key=lambda pair: _LAST.get(pair[0], 0))
        return {name: _declared(name, field) for name, field in fields}

    @classmethod
    def parse(cls, **given: Any) -> Self:
        """An option that is None or blank takes its default. Raises `InputError`."""
        blank = [k for k, v in given.items() if v is None or (isinstance(v, str) and not v.strip())]
        try:
            return cls(**{name: value for name, value in given.items() if name not in blank})
        except pydantic.ValidationError as errors:
            first = errors.errors()[0]
            if isinstance(error := first.get("ctx", {}).get("error"), InputError):
                raise error from None
            name = str(next(iter(first["loc"]), ""))
            if first["type"] == "missing":
                raise InputError(f"Give a value for {name}.", name) from None
            if first["type"] == "extra_forbidden":
                raise InputError(f"This task has no option {name}. Leave it out.", name) from None
            raise InputError(str(error or f"{name}: {first['msg']}."), name or None) from None

    @classmethod
    def parse_local(cls, **given: Any) -> Self:
        """For the user's own machine, where some options name files. The site never calls this."""
        opened = {
            name: each.open_file(given[name])
            for name, each in cls.declared().items()
            if each.open_file and name in given
        }
        return cls.parse(**given | opened)

    @classmethod
    def parse_strictly(cls, **given: Any) -> Self:
        """For a form, whose user can be asked about a thousands mark.

        Any other ambiguous list gets `notes`. In a field of decimals, 1,5 is nearly always a list.
        """
        options = cls.parse(**given)
        for name, value in options:
            if isinstance(value, AmbiguousList) and isinstance(value[0], int):
                raise InputError(f"“{value.part}” can be read in two ways. {value.remedy}", name)
        return options

    @classmethod
    def restore(cls, stored: Mapping[str, Any], data: Any, files: Mapping[str, bytes]) -> Self:
        """Read the options of a bundle, which has these `files` and is about to run on `data`."""
        return cls.parse(**{k: v for k, v in stored.items() if k in cls.declared() and v != []})

    def changed(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    @property
    def texts(self) -> dict[str, str]:
        return {name: each.text(getattr(self, name)) for name, each in self.declared().items()}

    @property
    def notes(self) -> list[str]:
        return [
            PublicNote(f"“{value.part}” in {name} is read as a list. {value.remedy}")
            for name, value in self
            if isinstance(value, AmbiguousList)
        ]

    @pydantic.field_validator("*", mode="wrap")
    @classmethod
    def _read(
        cls, given: Any, convert: Callable[[Any], Any], about: pydantic.ValidationInfo
    ) -> Any:
        assert about.field_name
        with blame(about.field_name):
            return cls.declared()[about.field_name].read(given, convert)


RESERVED = {
    *("source", "file", "task", "visibility", "jobs", "report", "format", "reading", "help"),
    *("sheet", "encoding", "separator", "header_line", "first_data_line", "last_data_line"),
    *("decimal", "dates", "missing", "types", "totals"),
}
"""The ways in have arguments of these names themselves."""
_LAST = {"algorithms": 1, "epsilons": 2, "delta": 3, "rhos": 4, "trials": 5, "settle": 6, "seed": 7}


def _declared(name: str, field: Any) -> Option:
    declared = next((each for each in field.metadata if isinstance(each, Option)), Option())
    kind = field.annotation
    if get_origin(kind) in (types.UnionType, Union):
        kind = get_args(kind)[0]
    if is_list := get_origin(kind) is tuple:
        kind = get_args(kind)[0]
    if get_origin(kind) is Literal:
        declared, kind = replace(declared, among=get_args(kind)), type(get_args(kind)[0])
    if kind not in _TYPES and not declared.parse:
        raise TypeError(f"the option {name} must be an int, float, bool or str, or a tuple of one")
    return replace(
        declared,
        name=name,
        help=field.description or "",
        default=None if field.is_required() else field.default,
        item_type=kind,
        is_list=is_list,
        is_required=field.is_required(),
    )
