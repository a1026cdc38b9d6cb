"""The explorer's three panels for range queries, and the work that they still lack."""

from collections import defaultdict
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Count, Q

from dpcomp.bench.settling import MOST_TRIALS
from dpcomp.errors import InputError
from dpcomp.experiments.models import Batch, Experiment
from dpcomp.experiments.queue import UNFINISHED
from dpcomp.experiments.submit import MAX_SECONDS
from dpcomp.experiments.worker_status import live_workers
from dpcomp.explorer.controls import Control, as_named, drawing_menus, single_choice, titles_by_id
from dpcomp.explorer.scene import Backlog, Panel, Place, Scene, distinct_titles
from dpcomp.explorer.summaries import Result, results_of
from dpcomp.planning.common_options import TRIALS
from dpcomp.spelling import number_text
from dpcomp.tasks.ranges.explorer.case_index import SCALES, CaseKey, cells_in
from dpcomp.tasks.ranges.explorer.choices import BASELINES, METRICS, RANGES, raw_settings
from dpcomp.tasks.ranges.explorer.missing_trials import MissingTrials, find_missing, to_settle
from dpcomp.tasks.ranges.explorer.view import OWN_SCALE, View
from dpcomp.tasks.ranges.options import RangeOptions

"""Algorithms that so many trials cannot tell apart are as good as each other."""


class RangeExploration:
    """The stored results that a view covers."""

    along = "signal"

    def __init__(self, view: View) -> None:
        self.view, self._wanted_cases = view, view.wanted_cases
        cases = view.index.cases
        held, *others = (
            cases[w.case_key].problem_id if w.case_key in cases else "" for w in self._wanted_cases
        )
        covered = Q(problem=held) | Q(problem__in=others, epsilon=view.epsilon)
        self._settings = raw_settings().filter(covered, seed=view.seed)
        # Owed work is read first, so that a page never stops polling before its last result.
        owed = Batch.objects.filter(setting__in=self._settings, state__in=UNFINISHED)
        self._owed = {
            setting: "awaited" if waiting else "background"
            for setting, waiting in owed.values_list("setting").annotate(Count("owner"))
        }
        self._results: dict[tuple[str, float | None], dict[str, Result]] = defaultdict(dict)
        for result in results_of(RANGES, self._settings):
            if result.label in view.labels:
                self._results[result.problem, result.epsilon][result.label] = result
        stored = (epsilon for problem, epsilon in self._results if problem == held and epsilon)
        self.epsilons = sorted({*self._wanted_cases[0].epsilons, *stored})
        self.scene = self._scene()

    def _at(self, key: CaseKey, epsilon: float) -> dict[str, Result]:
        case = self.view.index.cases.get(key)
        return self._results.get((case.problem_id, epsilon), {}) if case else {}

    def _scene(self) -> Scene:
        view, held = self.view, self.view.held
        case = view.index.cases.get(held)
        records = view.scale or (case.records if case else 1)
        signals = [
            self._place(held, e, float(f"{e * records:.12g}"), f"ε = {e:g}", epsilon=number_text(e))
            for e in self.epsilons
        ]
        domains = [
            self._place(
                view.key_of(view.focus, d), view.epsilon, cells_in(d), f"{d} cells", domain=d
            )
            for d in view.domains
        ]
        shapes = []
        for shape, title in distinct_titles({each: str(each) for each in view.shapes}).items():
            key = view.key_of(shape)
            name = title if key.domain == held.domain else f"{title} ({key.domain})"
            shapes.append(self._place(key, view.epsilon, name, name, data=str(shape.pk)))
        panels = [
            Panel("signal", "Error against signal", "Signal: records × ε", signals),
            Panel("domain", "Error against domain size", "Cells", domains),
            Panel("shape", "Error across data shapes", "", shapes),
        ]
        return Scene(
            METRICS, view.metric, view.address, panels, METRICS["rmse"], view.notes, BASELINES
        )

    def _place(self, key: CaseKey, level: float, x: float | str, title: str, **holds: str) -> Place:
        case, baselines = self.view.index.cases.get(key), {}
        if case and self.view.metric.has_baselines:
            bound = case.lower_bound and case.lower_bound / level
            known = {"sampling_error": case.sampling_error, "lower_bound": bound}
            baselines = {name: value for name, value in known.items() if value}
        is_held = (key, level) == (self.view.held, self.view.epsilon)
        results = list(self._at(key, level).values())
        return Place(x, title, holds, is_held, results, case.records if case else None, baselines)

    def controls(self) -> dict[str, Any]:
        view, address = self.view, self.scene.address
        shapes = titles_by_id(distinct_titles({shape: str(shape) for shape in view.offered_shapes}))
        seen = Experiment.objects.visible_to(view.index.viewer)
        stored = view.focus.cases.filter(experiments__in=seen).values_list("scale", flat=True)
        sizes = sorted(filter(None, {*SCALES, *stored, view.scale}))
        scales = {OWN_SCALE: "as they are"} | {str(size): f"{size:,}" for size in sizes}
        epsilons = {number_text(epsilon): f"{epsilon:g}" for epsilon in self.epsilons}
        domains = {domain: domain.replace("x", " × ") for domain in view.domains}
        return {
            "menus": [
                single_choice(address, "data", "Dataset", shapes),
                workload_menu(view),
                *drawing_menus(self.scene, view.labels),
            ],
            "sliders": [
                single_choice(address, "epsilon", "Epsilon", epsilons, "Smaller is more private."),
                single_choice(
                    address, "scale", "Records", scales, "Drawn afresh from each dataset's shape."
                ),
                single_choice(
                    address, "domain", "Cells", domains, "Other datasets take their nearest size."
                ),
            ],
            "lists": [
                Control("shapes", "Datasets", shapes, [str(shape.pk) for shape in view.ticked]),
                Control(
                    "algorithms",
                    "Algorithms",
                    as_named(sorted({*view.offered_labels, *view.labels})),
                    view.labels,
                    "Identity and Uniform always stay, as baselines.",
                ),
            ],
        }

    def state(self) -> dict[str, Any]:
        backlog = self.backlog()
        has_no_worker = backlog.is_live and not live_workers()
        return {"view": self.view, "backlog": backlog, "has_no_worker": has_no_worker}

    def backlog(self) -> Backlog:
        states: dict[str | None, int] = defaultdict(int)
        unawaited = []
        for wanted in self._wanted_cases:
            case = self.view.index.cases.get(wanted.case_key)
            labels = [each for each in self.view.labels if not case or each not in case.declined]
            open_states = [
                self._owed.get(result.setting) if result else None
                for epsilon in wanted.epsilons
                for result in map(self._at(wanted.case_key, epsilon).get, labels)
                if not self._is_complete(result)
            ]
            for state in open_states:
                states[state] += 1
            if set(open_states) - {"awaited"}:
                unawaited.append(wanted)
        # Between two rounds no batch is owed, and the page must go on looking.
        held = self.view.index.cases.get(self.view.held)
        settling = Experiment.objects.filter(settling=True, cancelled=False, explored=True)
        for owner in settling.filter(problem=held.problem_id if held else "").values_list(
            "owner", flat=True
        ):
            kind = "awaited" if owner else "background"
            states[kind] = max(1, states[kind])
        return Backlog(states["awaited"], states["background"], states[None], unawaited)

    def _is_complete(self, result: Result | None) -> bool:
        if not result or result.setting in self._owed:
            return False
        return result.trials >= TRIALS or "it failed" in (result.unranked or "")

    def compute(self, owner: User, most_seconds: float = MAX_SECONDS) -> None:
        """Queue what the view lacks, ahead of background work."""
        view = self.view
        options = RangeOptions(algorithms=tuple(view.labels), seed=view.seed)
        missing = find_missing(view.index, self.backlog().unawaited, options, owner)
        _fill(list(missing), owner, most_seconds)

    @property
    def can_settle(self) -> bool:
        """Whether further trials might decide an algorithm at the held values."""
        ranking = {each.label: each for each in self.scene.ranking}
        is_busy = any(each.setting in self._owed for each in ranking.values())
        return not is_busy and any(ranking[x].trials < MOST_TRIALS for x in self.scene.undecided)

    def settle(self, owner: User) -> None:
        if self.can_settle:
            view = self.view
            _fill(
                [to_settle(view.index, view.held, view.epsilon, view.labels, view.seed)],
                owner,
                MAX_SECONDS,
            )


def workload_menu(view: View) -> Control:
    workloads = {key: each.title for key, each in view.offered_workloads.items()}
    return single_choice(view.address, "workload", "Workload", workloads)


class LongWorkError(InputError):
    """The work is within the site's limit, but too long to start without being asked."""


def _fill(all_missing: list[MissingTrials], owner: User, most_seconds: float) -> None:
    seconds = sum(missing.run.plan.seconds for missing in all_missing)
    if seconds > MAX_SECONDS:
        raise InputError(
            f"This view would take about {seconds / 3600:,.1f} hours to compute, past the site's "
            f"limit of {MAX_SECONDS // 3600}. Choose fewer datasets or algorithms."
        )
    if seconds > most_seconds:
        raise LongWorkError(f"The rest takes about {seconds / 60:,.0f} minutes of a worker's time.")
    for missing in all_missing:
        missing.fill(owner)
