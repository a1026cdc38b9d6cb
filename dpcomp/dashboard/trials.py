"""Finding the trial that a page's address names, so that it can be run again from its seed."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from urllib.parse import urlencode

from django.db.models import Q

from dpcomp.bench.setting import Setting, TrialError
from dpcomp.bench.task import Conditions
from dpcomp.catalog.submissions import is_submission
from dpcomp.errors import InputError
from dpcomp.experiments.models import Batch, Entry, Experiment
from dpcomp.privacy.noise import Noise
from dpcomp.spelling import number_text

REPLAYS_KEPT = 2
"""For each task. One of a million cells holds about 100 MB."""
_LONGEST_REPLAY_SECONDS = 10


@dataclass(frozen=True)
class Trial:
    label: str
    setting_key: str
    number: int
    """Counted from 1, as on the page."""
    among: int = field(compare=False)
    conditions: Conditions = field(compare=False)
    setting: Setting = field(compare=False)
    scores: Mapping[str, float] = field(compare=False)

    @property
    def noise(self) -> Noise:
        return self.setting.noise([self.number - 1])

    @property
    def address(self) -> dict[str, int | str]:
        epsilon = {"epsilon": number_text(self.setting.epsilon)} if self.setting.epsilon else {}
        return {"algorithm": self.label, **epsilon, **self.conditions, "trial": self.number}

    def link(self, **more: int) -> str:
        return urlencode({**self.address, **more}, safe=":")

    @property
    def following(self) -> int:
        return self.number % self.among + 1


def find_trial(experiment: Experiment, asked: Mapping[str, str]) -> Trial:
    """It must be one that a worker has finished, of the experiment or of a companion."""
    entries = Entry.objects.filter(
        Q(experiment=experiment) | Q(experiment__lead=experiment), label=asked.get("algorithm", "")
    ).select_related("setting", "experiment")
    fitting = [entry for entry in entries.order_by("pk") if _fits(entry, asked)]
    if not fitting:
        raise InputError("This experiment has no such point. Click one in the figure.")
    entry = max(fitting, key=lambda each: len(each.conditions))
    if is_submission(entry.label):
        raise InputError(
            "Submitted code runs only on the workers, so its releases are not shown. The "
            "experiment's bundle runs it on your own machine."
        )
    among = entry.trials or entry.experiment.trials
    number = number_in(asked, "trial", among) or 1
    with shown_or_refused():
        setting = entry.setting.runnable()
    sample, run = divmod(number - 1, setting.problem.task.runs_per_sample)
    batch = Batch.objects.filter(setting=entry.setting, sample=sample, scored__gt=run).first()
    if batch is None:
        raise InputError(f"Trial {number} has no result yet. Choose another, or wait a moment.")
    scores = {name: values[run] for name, values in batch.scores.items()}
    if scores["cpu_seconds"] > _LONGEST_REPLAY_SECONDS:
        raise InputError(
            f"This trial takes {scores['cpu_seconds']:,.0f} s, which is too long to run again for "
            "a page. The experiment's bundle runs it on your own machine."
        )
    return Trial(entry.label, setting.key, number, among, entry.conditions, setting, scores)


def _fits(entry: Entry, asked: Mapping[str, str]) -> bool:
    epsilon = entry.setting.epsilon
    place = {"epsilon": epsilon and number_text(epsilon), **entry.conditions}
    return all(value is None or str(value) == asked.get(name) for name, value in place.items())


@contextmanager
def shown_or_refused() -> Iterator[None]:
    try:
        yield
    except TrialError as error:
        raise InputError(f"This trial cannot be shown: {error}. Evaluate again.") from error


def number_in(asked: Mapping[str, str], name: str, most: int) -> int | None:
    if not (text := asked.get(name)):
        return None
    if not (text.isdecimal() and len(text) < 20 and 1 <= int(text) <= most):
        raise InputError(f"There is no such {name}. Choose one from 1 to {most:,}.")
    return int(text)
