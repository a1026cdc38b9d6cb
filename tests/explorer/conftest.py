import numpy as np
import pytest

from dpcomp.explorer.models import Shape
from dpcomp.export import npy_bytes
from dpcomp.tasks.ranges.explorer import survey
from dpcomp.tasks.ranges.explorer.filing import index_new


@pytest.fixture(autouse=True)
def few_algorithms(monkeypatch):
    monkeypatch.setattr(
        "dpcomp.tasks.ranges.explorer.choices.default_algorithms",
        lambda _: ["hb", "identity", "uniform"],
    )
    monkeypatch.setattr(survey, "SWEPT_EXAMPLES", ())


@pytest.fixture
def publish(store, submit):
    """Makes counts public, with one small experiment, and gives their shape."""

    def publish(counts, name="counts.npy"):
        dataset = store(npy_bytes(np.asarray(counts)), name)
        submit(on=dataset, epsilons="1")
        index_new()
        return Shape.objects.get(dataset=dataset)

    return publish


@pytest.fixture
def ramp(publish):
    return publish(100 + np.arange(32) * 3, "ramp.npy")
