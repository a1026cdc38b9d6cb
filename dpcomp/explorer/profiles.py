"""What a built-in's page says about the algorithm itself."""

import inspect
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from dpcomp.algorithms.base import Algorithm
from dpcomp.catalog.models import Contestant
from dpcomp.explorer.explorers import explorer_of
from dpcomp.explorer.scene import Panel
from dpcomp.planning.contestants import resolve_contestant


@dataclass(frozen=True)
class Profile:
    algorithm: Algorithm
    does: str
    suits: str
    argument: list[str]
    stages: dict[str, float] = field(default_factory=dict)
    sweeps: Sequence[Panel] = ()
    swept_on: str = ""
    assumes: str = ""


def profile_of(built_in: Contestant) -> Profile:
    """An explanations.toml beside the algorithm's file may say what it `does` and `suits`."""
    algorithm = resolve_contestant(built_in.task, built_in.name)
    beside = Path(inspect.getfile(type(algorithm))).with_name("explanations.toml")
    explained = tomllib.loads(beside.read_text("utf-8")) if beside.is_file() else {}
    words = {"does": algorithm.summary, "suits": ""} | explained.get(algorithm.name, {})
    # A docstring's first paragraph is its citation.
    _, *argument = (inspect.getdoc(algorithm) or "").split("\n\n")
    more = explorer_of(built_in.task).profile(algorithm)
    return Profile(algorithm, words["does"], words["suits"], argument, **more)
