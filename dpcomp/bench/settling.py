"""Giving further trials to the contenders alone, until each is shown close or worse.

A round depends only on the results so far, so every machine runs the same trials.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import TypeVar

from dpcomp.bench.results import Measured, Row, summarise
from dpcomp.bench.setting import Setting
from dpcomp.bench.standing import BEST, FIRST_LOOK, LATER_LOOKS, UNDECIDED
from dpcomp.bench.task import Task
from dpcomp.privacy.targets import Target

MOST_TRIALS: int = FIRST_LOOK * 2**LATER_LOOKS
MOST_IN_ALL = 200_000
"""Settling stops before an experiment's trials would pass this."""
_SECONDS_FOR_EACH = 8

_Key = TypeVar("_Key")


def most_trials(setting: Setting) -> int:
    """Fewer for a slow algorithm, by its estimate and never by the clock."""
    seconds = setting.posed.seconds_per_further_trial(setting.algorithm)
    trials = MOST_TRIALS
    while trials > 4 * FIRST_LOOK and trials * seconds > _SECONDS_FOR_EACH:
        trials //= 2
    return trials


def next_round(
    task: Task,
    measured: Mapping[_Key, Measured],
    most: Mapping[_Key, int],
    samples: int | None,
    target: Target,
) -> dict[_Key, int]:
    """The settings that need more trials, with how many in all. None may be under way."""
    started = {key: each for key, each in measured.items() if each.batches or each.failure}
    rows = dict(
        zip(started, summarise(task, [*started.values()], samples, target=target), strict=True)
    )
    contests: dict[Hashable, dict[_Key, Row]] = defaultdict(dict)
    for key, each in started.items():
        contests[each.contest_in(task)][key] = rows[key]
    wanted: dict[_Key, int] = {}
    room = MOST_IN_ALL - sum(row["trials"] for row in rows.values())
    for contest in contests.values():
        own = _of_contest(contest, most)
        if (more := sum(trials - rows[key]["trials"] for key, trials in own.items())) <= room:
            wanted, room = wanted | own, room - more
    return wanted


def _of_contest(rows: Mapping[_Key, Row], most: Mapping[_Key, int]) -> dict[_Key, int]:
    undecided: Sequence[_Key] = [key for key, row in rows.items() if row["standing"] == UNDECIDED]
    # Only one look may have fewer trials than this, as such a look takes the most risk.
    wanted = {key: 2 * max(rows[key]["trials"], FIRST_LOOK) for key in undecided}
    if wanted:
        (leader,) = (key for key, row in rows.items() if row["standing"] == BEST)
        wanted[leader] = max(wanted.values())
    capped = {key: min(trials, most[key]) for key, trials in wanted.items()}
    return {key: trials for key, trials in capped.items() if trials > rows[key]["trials"]}
