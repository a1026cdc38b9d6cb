"""Programs that get a stream one step at a time."""

import functools
from dataclasses import dataclass
from pathlib import Path

from dpcomp.algorithms.stream.common.base import StreamAlgorithm
from dpcomp.bench.programs.submitted import Submissions, Submitted, Trials
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Floats, Noise
from dpcomp.privacy.targets import PURE
from dpcomp.tasks.stream.audit import small_problem

MAX_STEPS = 2**15


@dataclass(frozen=True, kw_only=True)
class SubmittedStreams(Submitted, StreamAlgorithm):
    nanoseconds_per_step = 5000

    def declines(self, steps: int) -> str | None:
        return f"a program takes at most {MAX_STEPS:,} steps" if steps > MAX_STEPS else None

    def release(self, x: Floats, window: int, budget: Budget, noise: Noise) -> Floats:
        turns = [{"step": step, "count": int(count)} for step, count in enumerate(x)]
        facts = self.privacy_facts(budget)
        return self.ask_in_turns(list(noise), turns, **facts, steps=len(x), window=window)


def _awkward(algorithm: SubmittedStreams) -> dict[str, Trials]:
    problems = {
        "a stream of one step": small_problem([4]),
        "an empty stream": small_problem([0] * 5),
        "a window of one step": small_problem([2, 0, 10**9], 1),
    }
    allowance = PURE.allowance(algorithm.guarantee, 1.0)
    return {
        title: functools.partial(x.outputs, algorithm, allowance) for title, x in problems.items()
    }


SUBMISSIONS = Submissions(
    SubmittedStreams,
    python_adapter=Path(__file__).with_name("python_adapter.py"),
    awkward=_awkward,
    starters={"counter.py": "A stream's running total, in Python"},
)
