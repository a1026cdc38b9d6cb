"""The released Python signatures. Never regenerate the record: see pins.py."""

import dataclasses
import enum
import inspect

import pytest

import dpcomp
import dpcomp.plugins
from tests.released.pins import assert_holds, recorded

MODULES = {"dpcomp": dpcomp, "dpcomp.plugins": dpcomp.plugins}


def signature_of(function):
    parameters, required = {}, []
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        facts = parameters[each.name] = {"kind": each.kind.name.lower()}
        if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD):
            facts["position"] = position
        if each.default is not each.empty:
            facts["default"] = repr(each.default)
        elif each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            required.append(each.name)
    return {"parameters": parameters, "required": required}


def members_of(kind):
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else []
    members = {}
    for name in dir(kind):
        if not name.startswith("_") or name in ("__iter__", "__len__"):
            member = getattr(kind, name, None)
            members[name] = signature_of(member) if inspect.isroutine(member) else {}
    return members | {field.name: {} for field in fields}


def describe(thing):
    if not inspect.isclass(thing):
        return signature_of(thing)
    if issubclass(thing, enum.Enum):
        return {member.name: member.value for member in thing}
    if issubclass(thing, Exception):
        return signature_of(thing) | {"is_value_error": issubclass(thing, ValueError)}
    return {
        "call": signature_of(thing),
        "members": members_of(thing),
        "required": sorted(getattr(thing, "__abstractmethods__", [])),
    }


def interface_of(module):
    return {name: describe(getattr(module, name)) for name in module.__all__}


@pytest.mark.parametrize("name", MODULES)
def test_names_and_signatures_hold(name):
    assert_holds(recorded("python")[name], interface_of(MODULES[name]))
