import json
import math
from types import SimpleNamespace

import numpy as np
import pytest

from dpcomp.algorithms import registry
from dpcomp.algorithms.ranges.agrid import AGrid
from dpcomp.algorithms.ranges.identity import Identity
from dpcomp.algorithms.ranges.partition import Partition
from dpcomp.errors import InputError


@pytest.mark.parametrize(
    ("label", "algorithm"),
    [
        ("identity", Identity()),
        ("partition", Partition(width=4)),
        (" Partition : WIDTH = 9 ", Partition(width=9)),
        ("agrid:strict=True:alpha=0.99:c=3", AGrid(strict=True, alpha=0.99, c=3.0)),
    ],
)
def test_a_label_gives_the_algorithm_and_its_parameters(label, algorithm):
    assert registry.resolve("ranges", label) == algorithm


@pytest.mark.parametrize(
    ("label", "message"),
    [
        ("identiy", "no algorithm “identiy”. Choose from .*identity"),
        ("", "no algorithm “”"),
        ("identity:width=2", "no parameter “width”. It takes none"),
        ("partition:size=2", "no parameter “size”. It takes width"),
        ("partition:width", "name:parameter=value"),
        ("partition:width=2:width=3", "each parameter once"),
        ("partition:width=2.5", "width of partition must be a whole number"),
        ("partition:width=0", "from 1 to 1,048,576, not 0"),
        ("agrid:alpha=half", "must be a number"),
        ("agrid:alpha=1", "from 0.01 to 0.99"),
        ("agrid:alpha=nan", "not nan"),
        ("agrid:strict=yes", "true or false"),
    ],
)
def test_a_bad_label_is_refused_with_its_fault(label, message):
    with pytest.raises(InputError, match=message):
        registry.resolve("ranges", label)


@pytest.mark.parametrize(
    ("kind", "parameters", "message"),
    [
        (Partition, {"width": 2.5}, "a whole number"),
        (Partition, {"width": True}, "a whole number"),
        (AGrid, {"alpha": "0.5"}, "a number"),
        (AGrid, {"c": math.inf}, "not inf"),
        (AGrid, {"strict": 0.5}, "true or false"),
    ],
)
def test_bad_parameters_are_refused_from_python_too(kind, parameters, message):
    with pytest.raises(InputError, match=message):
        kind(**parameters)


def test_parameters_take_their_declared_type():
    assert json.dumps(Partition(width=np.int64(3)).parameters) == '{"width": 3}'
    assert json.dumps(AGrid(c=10, strict=np.False_).parameters) == json.dumps(AGrid().parameters)


def test_a_package_can_add_an_algorithm_but_not_replace_one(monkeypatch):
    class Added(Identity):
        name = "added"

    class Impostor(Identity):
        name = "identity"

    entries = [SimpleNamespace(load=lambda kind=kind: kind) for kind in (Added, Impostor)]
    groups = {"dpcomp.algorithms.ranges": entries, "dpcomp.algorithms.novel": entries[:1]}
    monkeypatch.setattr(registry, "entry_points", lambda group: groups[group])
    uncached = registry.installed.__wrapped__

    found = uncached("ranges")
    assert (found["added"], found["identity"]) == (Added, Identity)
    assert list(found) == sorted(found)
    assert uncached("novel") == {"added": Added}
