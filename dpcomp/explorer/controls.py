"""The explorer's menus and sliders. Each names the part of the address that it changes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dpcomp.explorer.scene import Scene


@dataclass(frozen=True)
class Control:
    name: str
    label: str
    choices: Mapping[str, str]
    """Titles by value."""
    chosen: Sequence[str]
    help: str = ""

    @property
    def position(self) -> int:
        return list(self.choices).index(self.chosen[0])

    @property
    def title(self) -> str:
        return self.choices[self.chosen[0]]

    @property
    def stops(self) -> list[tuple[str, str]]:
        return list(self.choices.items())


def single_choice(
    address: Mapping[str, str], name: str, label: str, choices: Mapping[str, str], why: str = ""
) -> Control:
    return Control(name, label, choices, [address.get(name, "")], why)


def titles_by_id(titles: Mapping[Any, str]) -> dict[str, str]:
    return {str(each.pk): title for each, title in titles.items()}


def as_named(names: Iterable[str]) -> dict[str, str]:
    return {name: name for name in names}


def drawing_menus(scene: Scene, labels: Sequence[str]) -> list[Control]:
    metrics = {name: metric.title for name, metric in scene.metrics.items()}
    return [
        single_choice(scene.address, "metric", "Metric", metrics),
        single_choice(scene.address, "pick", "Highlight", {"": "None"} | as_named(labels)),
    ]
