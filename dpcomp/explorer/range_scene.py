"""The explorer's three panels for range queries, and the work that they still lack."""

from collections import defaultdict
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import Q

from dpcomp.errors import InputError
from dpcomp.experiments.models import Batch, Setting
from dpcomp.experiments.queue import UNFINISHED
from dpcomp.experiments.submit import MAX_SECONDS
from dpcomp.explorer.gaps import Gap, find_gaps
from dpcomp.explorer.labels import RANGES
from dpcomp.explorer.metrics import METRICS
from dpcomp.explorer.scene import Panel, Place, Scene, distinct_titles, too_close_to_call
from dpcomp.explorer.spots import Spot, Want, cells_in
from dpcomp.explorer.summaries import Result, results_of
from dpcomp.explorer.view import View
from dpcomp.jobs.options import TRIALS, Options, number_text

MOST_TRIALS = 3200
"""Algorithms that so many trials cannot tell apart are as good as each other."""


@dataclass(frozen=True)
class Backlog:
    """Numbers of settings in a view."""

    awaited: int
    background: int
    missing: int
    unawaited: list[Want]

    @property
    def is_live(self) -> bool:
        return bool(self.awaited or self.background)


class RangeLook:
    """The stored results that a view covers."""

    def __init__(self, view: View) -> None:
        self.view, self._wants = view, view.wants
        cases = view.atlas.cases
        held, *others = (cases[w.spot].problem_id if w.spot in cases else "" for w in self._wants)
        covered = Q(problem=held) | Q(problem__in=others, epsilon=view.epsilon)
        self._settings = Setting.objects.filter(covered, seed=view.seed)
        # Owed work is read first, so that a page never stops polling before its last result.
        owed = Batch.objects.filter(setting__in=self._settings, state__in=UNFINISHED)
        self._owed = dict(owed.order_by("-priority").values_list("setting", "priority").distinct())
        self._results: dict[tuple[str, float | None], dict[str, Result]] = defaultdict(dict)
        for result in results_of(RANGES, self._settings):
            if result.label in view.labels:
                self._results[result.problem, result.epsilon][result.label] = result
        stored = (epsilon for problem, epsilon in self._results if problem == held and epsilon)
        self.epsilons = sorted({*self._wants[0].epsilons, *stored})
        self.scene = self._scene()

    def _at(self, spot: Spot, epsilon: float) -> dict[str, Result]:
        case = self.view.atlas.cases.get(spot)
        return self._results.get((case.problem_id, epsilon), {}) if case else {}

    def _scene(self) -> Scene:
        view, held = self.view, self.view.held
        case = view.atlas.cases.get(held)
        records = view.scale or (case.records if case else 1)
        signals = [
            self._place(held, e, float(f"{e * records:.12g}"), f"ε = {e:g}", epsilon=number_text(e))
            for e in self.epsilons
        ]
        domains = [
            self._place(
                view.spot_of(view.focus, d), view.epsilon, cells_in(d), f"{d} cells", domain=d
            )
            for d in view.domains
        ]
        shapes = []
        for shape, title in distinct_titles({each: str(each) for each in view.shapes}).items():
            spot = view.spot_of(shape)
            name = title if spot.domain == held.domain else f"{title} ({spot.domain})"
            shapes.append(self._place(spot, view.epsilon, name, name, data=str(shape.pk)))
        panels = [
            Panel("signal", "Error against signal", "Signal: records × ε", signals),
            Panel("domain", "Error against domain size", "Cells", domains),
            Panel("shape", "Error across data shapes", "", shapes),
        ]
        contest = list(self._at(held, view.epsilon).values())
        leaders = too_close_to_call(contest, METRICS[RANGES]["rmse"])
        return Scene(RANGES, view.metric, view.address, panels, leaders, view.notes)

    def _place(self, spot: Spot, level: float, x: float | str, title: str, **holds: str) -> Place:
        case, baselines = self.view.atlas.cases.get(spot), {}
        if case and self.view.metric.has_baselines:
            bound = case.lower_bound and case.lower_bound / level
            known = {"sampling_error": case.sampling_error, "lower_bound": bound}
            baselines = {name: value for name, value in known.items() if value}
        is_held = (spot, level) == (self.view.held, self.view.epsilon)
        results = list(self._at(spot, level).values())
        return Place(x, title, holds, is_held, results, case.records if case else None, baselines)

    def backlog(self) -> Backlog:
        states: dict[int | None, int] = defaultdict(int)
        unawaited = []
        for want in self._wants:
            case = self.view.atlas.cases.get(want.spot)
            labels = [each for each in self.view.labels if not case or each not in case.declined]
            open_states = [
                self._owed.get(result.setting) if result else None
                for epsilon in want.epsilons
                for result in map(self._at(want.spot, epsilon).get, labels)
                if not self._is_complete(result)
            ]
            for state in open_states:
                states[state] += 1
            if set(open_states) - {Batch.Priority.AWAITED}:
                unawaited.append(want)
        awaited, background = (states[priority] for priority in Batch.Priority)
        return Backlog(awaited, background, states[None], unawaited)

    def _is_complete(self, result: Result | None) -> bool:
        if not result or result.setting in self._owed:
            return False
        return result.trials >= TRIALS or "it failed" in (result.unranked or "")

    def compute(self, owner: User, most_seconds: float = MAX_SECONDS) -> None:
        """Queue what the view lacks, ahead of background work."""
        view = self.view
        options = Options(algorithms=tuple(view.labels), seed=view.seed)
        _fill(
            [*find_gaps(view.atlas, self.backlog().unawaited, options, owner)], owner, most_seconds
        )

    @property
    def trials_to_settle(self) -> int | None:
        """How many each leader should get next, if the top of the ranking is too close to call."""
        leaders = [each for each in self.scene.ranking if each.label in self.scene.competitive]
        if len(leaders) < 2 or any(each.setting in self._owed for each in leaders):
            return None
        fewest = min(each.trials for each in leaders)
        return min(max(4 * fewest, TRIALS), MOST_TRIALS) if fewest < MOST_TRIALS else None

    def settle(self, owner: User) -> None:
        if not (trials := self.trials_to_settle):
            return
        view, leaders = self.view, tuple(sorted(self.scene.competitive))
        options = Options(algorithms=leaders, trials=trials, seed=view.seed)
        gaps = find_gaps(view.atlas, [Want(view.held, [view.epsilon])], options, owner)
        _fill(list(gaps), owner, MAX_SECONDS)


class LongWorkError(InputError):
    """The work is within the site's limit, but too long to start without being asked."""


def _fill(gaps: list[Gap], owner: User, most_seconds: float) -> None:
    seconds = sum(gap.job.plan.seconds for gap in gaps)
    if seconds > MAX_SECONDS:
        raise InputError(
            f"This view would take about {seconds / 3600:,.1f} hours to compute, past the site's "
            f"limit of {MAX_SECONDS // 3600}. Choose fewer datasets or algorithms."
        )
    if seconds > most_seconds:
        raise LongWorkError(f"The rest takes about {seconds / 60:,.0f} minutes of a worker's time.")
    for gap in gaps:
        gap.fill(owner)
