"""What the explorer shows for any task: three panels, and a ranking at the held values."""

import functools
import itertools
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from django.db.models import Model

from dpcomp.bench.standing import UNDECIDED, standings
from dpcomp.explorer.metrics import Metric
from dpcomp.explorer.summaries import Result

_Named = TypeVar("_Named", bound=Model)


@dataclass(frozen=True)
class Place:
    """A position along a panel."""

    x: float | str
    title: str
    holds: Mapping[str, str]
    """The change to the view's address that holds this place."""
    is_held: bool
    results: Sequence[Result]
    records: int | None = None
    """With it, a figure is drawn as a share of the records."""
    baselines: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Panel:
    name: str
    title: str
    x_title: str
    places: Sequence[Place]
    note: str = ""

    @property
    def is_categorical(self) -> bool:
        return any(isinstance(place.x, str) for place in self.places)


@dataclass(frozen=True)
class Reign:
    """Neighbouring places at which one algorithm comes first."""

    label: str
    places: Sequence[Place]
    is_clear: bool
    """At one of them or more, no other is undecided."""


@dataclass(frozen=True)
class Backlog:
    """Numbers of settings in a view."""

    awaited: int
    background: int
    missing: int = 0
    unawaited: Sequence[Any] = ()

    @property
    def is_live(self) -> bool:
        return bool(self.awaited or self.background)


@dataclass(frozen=True)
class Scene:
    metrics: Mapping[str, Metric]
    metric: Metric
    address: Mapping[str, str]
    panels: Sequence[Panel]
    ranked_by: Metric | None
    """The task's ranking score, if it has a single winner."""
    notes: Sequence[str] = ()
    baselines: Collection[str] = ()
    """With these algorithms, only they and the leaders are coloured."""

    @property
    def held(self) -> Place | None:
        return next((place for place in self.panels[0].places if place.is_held), None)

    @functools.cached_property
    def standings(self) -> dict[str, str]:
        """At the held values."""
        return (
            standings_of(self.held.results, self.ranked_by) if self.held and self.ranked_by else {}
        )

    @property
    def undecided(self) -> list[str]:
        return [label for label, standing in self.standings.items() if standing == UNDECIDED]

    @functools.cached_property
    def competitive(self) -> set[str]:
        """At the held values: the best, and those whose interval meets the best's."""
        return (
            too_close_to_call(self.held.results, self.ranked_by)
            if self.held and self.ranked_by
            else set()
        )

    @property
    def ranking(self) -> list[Result]:
        """Best first, then those that cannot be ranked."""
        results = [each for each in self.held.results if each.row] if self.held else []
        ranked = in_order(results, self.metric)
        return [*ranked, *(each for each in results if each not in ranked)]

    @property
    def reigns(self) -> list[Reign]:
        """Who heads the ranking, along the first panel."""

        def first_at(place: Place) -> str | None:
            ranked = in_order(place.results, self.metric)
            return ranked[0].label if len(ranked) > 1 else None

        reigns = []
        for label, run in itertools.groupby(self.panels[0].places, first_at):
            if label:
                places = list(run)
                is_clear = any(_is_decided(place.results, self.metric) for place in places)
                reigns.append(Reign(label, places, is_clear))
        return reigns

    def rows(self) -> list[dict[str, Any]]:
        return [
            {
                "figure": panel.name,
                "x": place.x,
                "held": place.is_held,
                "records": place.records,
                "algorithm": result.label,
                "epsilon": result.epsilon,
                "metric": self.metric.name,
                "value": self.metric.of(result.row),
                "margin": self.metric.margin_of(result.row),
                "trials": result.trials,
                "competitive": result.label in self.competitive if place.is_held else None,
                "unranked": result.unranked,
                "standing": self.standings.get(result.label) if place.is_held else None,
                **{name: place.baselines.get(name) for name in ("sampling_error", "lower_bound")},
            }
            for panel in self.panels
            for place in panel.places
            for result in place.results
            if result.row
        ]


def in_order(results: Sequence[Result], metric: Metric) -> list[Result]:
    """Those that can be ranked, best first."""
    ranked = [each for each in results if not each.unranked and metric.of(each.row) is not None]
    return sorted(
        ranked, key=lambda each: metric.of(each.row) or 0, reverse=metric.higher_is_better
    )


def standings_of(results: Sequence[Result], by: Metric) -> dict[str, str]:
    """Best first. Nobody, until the best has an interval."""
    ranked = in_order(results, by)
    if not ranked or by.margin_of(ranked[0].row) is None:
        return {}
    leader, *rivals = (by.mean_of(each.row) for each in ranked)
    gaps = {each.label: mean.less(leader) for each, mean in zip(ranked[1:], rivals, strict=True)}
    return standings(ranked[0].label, leader.error, gaps, {x.label: x.trials for x in ranked})


def _is_decided(results: Sequence[Result], by: Metric) -> bool:
    found = standings_of(results, by)
    return bool(found) and UNDECIDED not in found.values()


def is_clearly_better(one: Result, other: Result, by: Metric) -> bool:
    first, second = by.score_of(one.row), by.score_of(other.row)
    return bool(first and second and first.is_clearly_below(second))


def too_close_to_call(results: Sequence[Result], by: Metric) -> set[str]:
    """The best, and those that it does not clearly beat. Nobody, until the best has an interval."""
    ranked = in_order(results, by)
    if not ranked or by.margin_of(ranked[0].row) is None:
        return set()
    return {each.label for each in ranked if not is_clearly_better(ranked[0], each, by)}


def distinct_titles(titles: Mapping[_Named, str]) -> dict[_Named, str]:
    """Two files may have one name."""
    uses = Counter(titles.values())
    return {each: f"{text} #{each.pk}" if uses[text] > 1 else text for each, text in titles.items()}
