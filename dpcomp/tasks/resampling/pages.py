"""The KDE dashboard: what resampling costs, what it leaks, and what pooling gains."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from dpcomp.algorithms.records import Records
from dpcomp.bench.results import Row, varied_within
from dpcomp.dashboard.figures.thumbnail import bars
from dpcomp.dashboard.pages import Context
from dpcomp.dashboard.trials import REPLAYS_KEPT, Trial, find_trial, number_in, shown_or_refused
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.progress import progress_of
from dpcomp.tasks.labelled.extent import extent_words
from dpcomp.tasks.labelled.form import LabelledForm
from dpcomp.tasks.labelled.pages import (
    LabelledPages,
    asked_of,
    failures,
    features_of,
    gather,
    ranked,
    whole_table,
)
from dpcomp.tasks.labelled.record_figures import points_figures
from dpcomp.tasks.labelled.series import trial_link
from dpcomp.tasks.labelled.words import option_words
from dpcomp.tasks.resampling import figures as resampling
from dpcomp.tasks.resampling.options import TEST_SHARE
from dpcomp.tasks.resampling.problem import ResamplingProblem
from dpcomp.wording import counted


class ResamplingForm(LabelledForm):
    page_template, in_place_of_split = "resampling/form.html", ("test_share", TEST_SHARE)

    def defaults(self) -> dict[str, Any]:
        defaults, columns = super().defaults(), self.dataset.summary["columns"]
        texts = [each["name"] for each in columns if each["type"] != "number"]
        return defaults | {"ignore": [name for name in texts if name != defaults["target"]]}


class ResamplingPages(LabelledPages):
    folder, forms, urls = "resampling", [ResamplingForm], ()  # Classification adds the same ones.
    examples_heading = "KDE resampling"
    examples_caption = (
        "Sites send made-up records in place of their own. This has no differential privacy "
        "guarantee."
    )

    def results(self, experiment: Experiment) -> Context:
        progress, sweeps = gather(experiment)
        rows = ranked(progress.results)
        leaks = _over_learners(rows)
        figures = {
            "phi": resampling.phi_figure(rows),
            "leakage": resampling.leakage_figure(leaks),
            "pooling": resampling.pooling_figure(rows),
        }
        if "bandwidth" in sweeps:
            figures["trade-off"] = resampling.trade_off_figure(sweeps["bandwidth"].rows)
        classes = experiment.details["classes"]
        return {
            "progress": progress,
            "facts": list(extent_words([whole_table(experiment).under({})]).values()),
            "figures": figures,
            "sweeps": sweeps,
            "headline": _headline(rows, asked_of(experiment)),
            "first_trial": rows and trial_link(rows[0]),
            "leaks": [(row, [row.get(f"dapl[{name}]") for name in classes]) for row in leaks],
            "failures": failures(progress.results, _name_of),
        }

    def release(self, experiment: Experiment, asked: Mapping[str, str]) -> Context:
        trial, names = find_trial(experiment, asked), list(features_of(experiment))
        original, resampled = _replay(trial)
        first, second = _most_telling(original)
        x = (number_in(asked, "x", len(names)) or first + 1) - 1
        y = (number_in(asked, "y", len(names)) or second + 1) - 1
        shown = [(x, names[x]), (y, names[y])]
        return {
            "trial": trial,
            "features": names,
            "x": x,
            "y": y,
            "points": points_figures([original, resampled], shown, experiment.details["classes"]),
            "next_trial": trial.link(trial=trial.following, x=x + 1, y=y + 1),
        }

    def card(self, experiment: Experiment) -> Context:
        progress = progress_of(experiment)
        return {
            "thumbnail": bars(experiment.details["class_sizes"]),
            "extent": whole_table(experiment).under({}),
            "best": _headline(ranked(progress.results), asked_of(experiment)),
            "progress": progress,
        }


def _name_of(row: Row) -> str:
    options = option_words(row, ["learner", *resampling.KERNEL_OPTIONS])
    return f"{options} at {counted(row['sites'], 'site')}"


def _over_learners(rows: Sequence[Row]) -> list[Row]:
    """What leaks does not depend on the learner, so their rows are repeats of one measurement."""
    groups: dict[tuple[str, int], list[Row]] = {}
    for row in rows:
        groups.setdefault((row["algorithm"], row["sites"]), []).append(row)
    return [
        group[0]
        | {key: _mean(group, key) for key in group[0] if key.startswith(("dapl", "membership"))}
        for group in groups.values()
    ]


def _mean(rows: Sequence[Row], key: str) -> float | None:
    known = [(row[key], row["trials"]) for row in rows if row[key] is not None]
    return sum(v * n for v, n in known) / sum(n for _, n in known) if known else None


def _headline(rows: Sequence[Row], asked: Sequence[Row]) -> dict[str, Any] | None:
    """The most accurate combination at the most sites, and what leaks there."""
    if not rows:
        return None
    best = min(rows, key=lambda row: (-row["sites"], row["error_resampled"]))
    alike = [r for r in rows if (r["algorithm"], r["sites"]) == (best["algorithm"], best["sites"])]
    varied = varied_within(asked, "learner", resampling.KERNEL_OPTIONS)
    return best | {
        "membership_auc": _mean(alike, "membership_auc"),
        "options": option_words(best, ["learner", *varied]),
    }


@functools.lru_cache(maxsize=REPLAYS_KEPT)
def _replay(trial: Trial) -> tuple[Records, Records]:
    setting, (stream,) = trial.setting, trial.noise
    assert isinstance(setting.posed, ResamplingProblem)
    sample = setting.posed.sample(setting.seed, trial.number - 1)
    with shown_or_refused():
        return sample.train, setting.posed.release(setting.algorithm, sample, stream.coins)


def _most_telling(records: Records) -> tuple[int, int]:
    """The two attributes whose variance lies most between the classes."""
    centred = records.values - records.values.mean(axis=1, keepdims=True)
    sums = np.array([np.bincount(records.labels, each, records.classes) for each in centred])
    between = (sums**2 / records.class_sizes.clip(1)).sum(axis=1)
    order = np.argsort(-between / np.square(centred).sum(axis=1).clip(np.finfo(float).tiny))
    return int(order[0]), int(order[:2][-1])
