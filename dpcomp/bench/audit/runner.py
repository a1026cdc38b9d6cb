"""Running the algorithm in short calls, with fresh randomness and reports of progress."""

import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

import numpy as np

from dpcomp.bench.audit.pairs import Input, Pair, Statistics, joined
from dpcomp.bench.setting import TrialError
from dpcomp.bench.steps import Steps
from dpcomp.privacy.noise import Noise, Stream

_FIRST_CALL, _LARGEST_CALL, _GROWTH = 4, 256, 16
_SECONDS_PER_CALL = 0.08


class Runner:
    """Calls are sized by the clock, and yet the outputs depend on the seed alone.

    That is because runs take turns at a fixed ring of generators, and no call goes round it.
    """

    def __init__(
        self,
        seed: np.random.SeedSequence,
        on_progress: Callable[[float], None],
        steps: Steps | None = None,
    ) -> None:
        self.runs, self._steps = 0, steps
        self._ring = [Stream(np.random.default_rng(each)) for each in seed.spawn(_LARGEST_CALL)]
        self._call_sizes: dict[Hashable, int] = {}
        self._on_progress = on_progress
        self._share = self._step_end = self._share_per_run = 0.0

    def once(self, share: float, compute: Callable[[], Any]) -> Any:
        """A step that makes up this share of the audit. One that is done already is passed over."""
        if not self._steps:
            return compute()
        generators = [stream.coins.bit_generator for stream in self._ring]
        end = self._step_end + share
        result, self.runs, states = self._steps.once(
            str(self.runs), lambda: (compute(), self.runs, [each.state for each in generators])
        )
        for generator, state in zip(generators, states, strict=True):
            generator.state = state
        self._share = self._step_end = end
        return result

    def begin_step(self, share: float, runs: int) -> None:
        """The next `runs` runs, or fewer, make up this share of the audit."""
        self._share, self._step_end = self._step_end, self._step_end + share
        self._share_per_run = share / max(runs, 1)

    def report_progress(self) -> None:
        self._on_progress(min(self._share, self._step_end, 1.0))

    def outputs(self, source: Input, runs: int) -> Iterator[Any]:
        """The outputs of one call after another."""
        while runs:
            planned = self._call_sizes.get(source.pace, _FIRST_CALL)
            size = min(runs, planned)
            streams = (self._ring[(self.runs + run) % _LARGEST_CALL] for run in range(size))
            started = time.perf_counter()
            yield released(source, Noise(streams))
            fitting = int(size * _SECONDS_PER_CALL / max(time.perf_counter() - started, 1e-6))
            self._call_sizes[source.pace] = max(1, min(fitting, _GROWTH * planned, _LARGEST_CALL))
            runs -= size
            self.runs += size
            self._share += size * self._share_per_run
            self.report_progress()

    def measure(self, pairs: Sequence[Pair], runs: int, share: float) -> list[list[Statistics]]:
        """Each pair's statistics on both inputs. Pairs that share an input share its runs."""
        users: dict[Input, list[Pair]] = {}
        for pair in pairs:
            for source in pair.inputs:
                users.setdefault(source, []).append(pair)
        self.begin_step(share, runs * len(users))
        parts: dict[tuple[Pair, Input], list[Statistics]] = {}
        for source, sharing in users.items():
            for outputs in self.outputs(source, runs):
                for pair in sharing:
                    parts.setdefault((pair, source), []).append(pair.measure(outputs))
        return [[joined(parts.pop((pair, source))) for source in pair.inputs] for pair in pairs]


def released(source: Input, noise: Noise) -> Any:
    try:
        return source.release(noise)
    except TrialError:
        raise
    except Exception as error:
        raise TrialError(f"it raised {type(error).__name__}: {error}") from error
