"""Programs as resamplers."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dpcomp.algorithms.resampling.base import Resampler
from dpcomp.bench.programs.conversation import Message
from dpcomp.bench.programs.replies import field_of, read_numbers
from dpcomp.bench.programs.submitted import Submissions, Submitted
from dpcomp.bench.setting import TrialError
from dpcomp.privacy.noise import Floats, Stream

MAX_GROWTH = 10


@dataclass(frozen=True, kw_only=True)
class SubmittedResampler(Submitted, Resampler):
    def resample(self, group: Floats, spans: Floats, coins: np.random.Generator) -> Floats:
        (records,) = self.ask(
            [Stream(coins)],
            lambda reply: _read_records(reply, group),
            MAX_GROWTH * group.size,
            group=np.ascontiguousarray(group),
            spans=spans,
        )
        return records


def _read_records(reply: Message, group: Floats) -> Floats:
    records, (size, attributes) = read_numbers(field_of(reply, "records"), "records"), group.shape
    if records.shape[1:] != (attributes,) or len(records) > MAX_GROWTH * size:
        raise TrialError(
            f"expected from 1 to {MAX_GROWTH * size:,} records of {attributes} numbers each, "
            f"but got the shape {records.shape}"
        )
    return records


SUBMISSIONS = Submissions(
    SubmittedResampler,
    python_adapter=Path(__file__).with_name("python_adapter.py"),
    starters={"resampler.py": "Distributed resampling, in Python"},
)
