"""The field's open questions, answered from stored results alone."""

import functools
import itertools
import math
import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dpcomp.catalog.submissions import first_copies
from dpcomp.explorer.labels import short_label
from dpcomp.explorer.metrics import Score
from dpcomp.explorer.models import Case
from dpcomp.explorer.scene import distinct_titles
from dpcomp.explorer.summaries import read
from dpcomp.spelling import number_text
from dpcomp.tasks.ranges.explorer.case_index import LADDER, CaseKey
from dpcomp.tasks.ranges.explorer.choices import BASELINES, RANGES, raw_settings
from dpcomp.tasks.ranges.explorer.survey import ask_for_survey
from dpcomp.tasks.ranges.explorer.view import OWN_SCALE, View


@dataclass(frozen=True)
class Comparison:
    key: CaseKey
    case: Case
    epsilon: float
    scores: Mapping[str, Score]
    """As shares of the records."""

    @property
    def signal(self) -> float:
        return float(f"{self.case.records * self.epsilon:.6g}")

    @property
    def order(self) -> list[str]:
        return sorted(self.scores, key=self.scores.__getitem__)


class Findings:
    def __init__(self, view: View) -> None:
        ask_for_survey()
        self._view = view
        self._titles = distinct_titles({shape: str(shape) for shape in view.shapes})
        cases = {
            key: case
            for key, case in view.index.cases.items()
            if key.workload == view.workload.key and key.shape in self._titles and case.records
        }
        records = {case.problem_id: case.records for case in cases.values()}
        settings = raw_settings().filter(problem__in=list(records) or [""], seed=view.seed)
        scores: dict[str, dict[float, dict[str, Score]]] = defaultdict(lambda: defaultdict(dict))
        labels, firsts = set(view.labels), first_copies()
        for problem, algorithm, epsilon, error, margin in read(
            settings, "problem", "algorithm", "epsilon", "summary__score", "summary__margin"
        ):
            label = short_label(RANGES, firsts.get(algorithm, algorithm))
            if error and margin is not None and label in labels:
                size = records[problem]
                scores[problem][epsilon][label] = Score(error / size, margin / size)
        self._comparisons = {
            (key, epsilon): Comparison(key, case, epsilon, entries)
            for key, case in cases.items()
            for epsilon, entries in scores[case.problem_id].items()
        }

    def _where(self, comparison: Comparison, pick: str = "") -> dict[str, Any]:
        key = comparison.key
        held = {
            "data": str(key.shape.pk),
            "scale": str(key.scale or OWN_SCALE),
            "epsilon": number_text(comparison.epsilon),
            "domain": key.domain,
        }
        address = self._address | held | ({"pick": pick} if pick else {})
        return {"dataset": self._titles[key.shape], "signal": comparison.signal, "view": address}

    @functools.cached_property
    def _address(self) -> dict[str, str]:
        """Findings are about the mean error, so that is what their links show."""
        return self._view.address | {"metric": "rmse"}

    def winners(self) -> list[dict[str, Any]]:
        """For each shape, the best algorithm at each step of the ladder of epsilons."""
        rows = []
        for shape, title in self._titles.items():
            key = self._view.key_of(shape)
            cells = [self._winner(self._comparisons.get((key, epsilon))) for epsilon in LADDER]
            rows.append({"dataset": title, "domain": key.domain, "cells": cells})
        return rows

    def _winner(self, comparison: Comparison | None) -> dict[str, Any] | None:
        if not comparison or len(comparison.scores) < 2:
            return None
        best, second, *_ = comparison.order
        absent = set(self._view.labels) - {*comparison.scores, *comparison.case.declined}
        return self._where(comparison, best) | {
            "algorithm": best,
            "runner_up": second,
            "is_clear": comparison.scores[best].is_clearly_below(comparison.scores[second]),
            "unmeasured": len(absent),
        }

    def losses(self) -> list[dict[str, Any]]:
        """How often, and where worst, each baseline clearly beats each other algorithm."""
        rows = [
            {"algorithm": label, **{base: self._losses_to(base, label) for base in BASELINES}}
            for label in self._view.labels
            if label not in BASELINES
        ]
        return sorted(
            (row for row in rows if row["identity"]), key=lambda row: -row["identity"]["share"]
        )

    def _losses_to(self, base: str, label: str) -> dict[str, Any] | None:
        met = [c for c in self._comparisons.values() if base in c.scores and label in c.scores]
        if not met:
            return None
        lost = [c for c in met if c.scores[base].is_clearly_below(c.scores[label])]

        def ratio(comparison: Comparison) -> float:
            return comparison.scores[label].error / comparison.scores[base].error

        worst = max(lost, key=ratio, default=None)
        return {
            "cases": len(met),
            "lost": len(lost),
            "share": len(lost) / len(met),
            "worst": worst and self._where(worst, label) | {"ratio": ratio(worst)},
        }

    def exchanges(self) -> list[dict[str, Any]]:
        """Each algorithm at one signal and neighbouring scales. Exchangeable means a ratio of 1."""
        groups = defaultdict(list)
        for comparison in self._comparisons.values():
            if (key := comparison.key).scale:
                groups[key.shape, key.domain, comparison.signal].append(comparison)
        pairs: dict[str, list[tuple[Score, Score]]] = defaultdict(list)
        for group in groups.values():
            for small, large in itertools.pairwise(sorted(group, key=lambda c: c.case.records)):
                for label in small.scores.keys() & large.scores.keys():
                    pairs[label].append((small.scores[label], large.scores[label]))
        rows = [{"algorithm": label, **_exchange(each)} for label, each in sorted(pairs.items())]
        return sorted(rows, key=lambda row: -row["differing"] / row["pairs"])

    def hard_cases(self) -> list[dict[str, Any]]:
        """Each shape at the held values, with the least gain over the baselines first."""
        rows = []
        for shape in self._titles:
            key = self._view.key_of(shape)
            held = self._comparisons.get((key, self._view.epsilon))
            if not held or not held.scores.keys() > set(BASELINES):
                continue
            best, floor = held.order[0], held.case.sampling_error / held.case.records
            error = held.scores[best].error
            baseline = min(held.scores[base] for base in BASELINES)
            has_gain = held.scores[best].is_clearly_below(baseline)
            ladder = filter(None, (self._comparisons.get((key, epsilon)) for epsilon in LADDER))
            enough = next((c for c in ladder if c.scores[c.order[0]].error <= floor), None)
            is_above_floor = Score(floor, 0).is_clearly_below(held.scores[best])
            facts = {
                "algorithm": best,
                "error_share": error,
                "gain": baseline.error / error,
                "times_sampling_error": error / floor if floor else None,
                "signal_needed": enough and enough.signal,
                "is_ill_served": is_above_floor and not has_gain,
            }
            rows.append(self._where(held, best) | facts)
        return sorted(rows, key=lambda row: (not row["is_ill_served"], row["gain"]))

    def all(self) -> dict[str, Any]:
        return {
            "notes": list(self._view.notes),
            "contests": len(self._comparisons),
            "epsilons": list(LADDER),
            "winners": self.winners(),
            "losses": self.losses(),
            "exchanges": self.exchanges(),
            "hard_cases": self.hard_cases(),
        }


def _exchange(pairs: Sequence[tuple[Score, Score]]) -> dict[str, Any]:
    ratios = [large.error / small.error for small, large in pairs]
    return {
        "pairs": len(pairs),
        "differing": sum(a.is_clearly_below(b) or b.is_clearly_below(a) for a, b in pairs),
        "median_ratio": statistics.median(ratios),
        "widest_ratio": max(ratios, key=lambda ratio: abs(math.log(ratio))),
    }
