"""The adviser in Python."""

from typing import Any

import pandas as pd

from dpcomp.bench.programs.submitted import resolve_local
from dpcomp.planning.common_options import parse_jobs
from dpcomp.planning.python_calls import Source, with_options
from dpcomp.planning.runs import RunContext
from dpcomp.planning.sources import open_source
from dpcomp.tasks.ranges.advice.answers import advise, plan_advice
from dpcomp.tasks.ranges.advice.question import AdviceOptions
from dpcomp.tasks.ranges.advice.trials import Runner

_SUMMARY = """Find the least epsilon, and the algorithm, that meet `max_error` in 95% of releases.

Returns one row. Its `attrs` also hold the `candidates` that were measured last.
"""


def _recommend(source: Source, given: dict[str, Any], jobs: Any, reading: Any) -> pd.DataFrame:
    options, processes = AdviceOptions.parse_local(**given), parse_jobs(jobs)
    consultation, _ = plan_advice(
        options, RunContext(open_source(source, reading), resolve=resolve_local)
    )
    answer = advise(consultation, Runner(processes))
    more = {key: answer.pop(key) for key in ("notes", "candidates")}
    frame = pd.DataFrame([answer])
    frame.attrs.update(more)
    return frame


recommend = with_options(_recommend, "recommend", AdviceOptions, _SUMMARY)
