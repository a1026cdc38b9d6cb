from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from dpcomp.errors import InputError
from dpcomp.experiments.models import Experiment
from dpcomp.jobs.options import nearest_level

Context = dict[str, Any]


@dataclass(frozen=True)
class Board:
    folder: str
    """That of its templates."""
    results: Callable[[Experiment], Context]
    """What changes as trials finish, with `progress` and `figures` among it."""
    release: Callable[[Experiment, Mapping[str, str]], Context]
    """The trial that an address names."""
    card: Callable[[Experiment], Context]
    """A summary for the home page, with `is_live` among it."""
    command: Callable[[Experiment, Mapping[str, str]], str]
    """The one that repeats it, with these overrides of how its file is read."""

    def release_panel(self, experiment: Experiment, asked: Mapping[str, str]) -> Context:
        try:
            return self.release(experiment, asked)
        except InputError as error:
            return {"release_error": str(error)}


def nearest_epsilon(experiment: Experiment, wanted: float) -> float:
    epsilons = experiment.entries.values_list("setting__epsilon", flat=True).distinct()
    return nearest_level(filter(None, epsilons), wanted)
