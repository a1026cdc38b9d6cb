"""The Python interface: what the commands do, as functions that return DataFrames."""

import functools
import json
import os
import textwrap
from collections.abc import Callable, Mapping, Sequence
from inspect import Parameter, Signature, cleandoc
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

from dpcomp.bench.advice.trials import Runner
from dpcomp.bench.local import run_plan
from dpcomp.bench.options import Option
from dpcomp.bench.programs.functions import as_programs
from dpcomp.bench.task import get_task
from dpcomp.dashboard.paper.frames import frame_of
from dpcomp.dashboard.paper.sheets import Board, Frontier
from dpcomp.planning.advisers import consult_local, options_of_advisers
from dpcomp.planning.common_options import SEED, TaskOptions, parse_jobs
from dpcomp.planning.local_audit import AuditOptions, run_audit, summary_of
from dpcomp.planning.local_benchmarks import BenchmarkOptions, find_benchmark, run_benchmark
from dpcomp.planning.overrides import Overrides
from dpcomp.planning.planner import options_of, plan_local
from dpcomp.planning.schemas import drafted
from dpcomp.planning.sources import describe, open_source
from dpcomp.released import DEFAULT_TASK, command_of, task_of

Source = str | os.PathLike[str] | pd.DataFrame | ArrayLike

_SOURCE = """\
`source` is an example's name, a path, a DataFrame or Series of records, or an array of counts.
Options are given as text or as values, and None takes the default. An algorithm may be a
function. `jobs` is the number of processes.
The result's `attrs["notes"]` says what was dropped, clamped or declined.

Raises `InputError` for data or options that cannot be used."""
_ADVICE = """Find the least epsilon, and the algorithm, that meet `max_error` in 95% of releases.

Returns one row. Its `attrs` also hold the `candidates` that were measured last.
"""


@functools.cache
def task_function(name: str) -> Callable[..., pd.DataFrame]:
    """A task's own function, such as `dpcomp.classify`. It returns one row for each setting."""
    own = get_task(name)

    def run(source: Source, given: dict[str, Any], jobs: Any, reading: Any) -> pd.DataFrame:
        processes, planned = parse_jobs(jobs), plan_local(own, source, reading, given)
        plan = planned.plan
        rows = run_plan(plan, processes)
        sheet = Frontier(rows, plan.problem.task, plan.target, plan.condition_names)
        return frame_of(sheet, planned.notes)

    summary, more = f"{own.purpose or own.title}.", ["task"] if name == DEFAULT_TASK else []
    return with_options(run, command_of(name), options_of(own).declared(), summary, name, more)


@functools.cache
def adviser_function() -> Callable[..., pd.DataFrame]:
    def recommend(source: Source, given: dict[str, Any], jobs: Any, reading: Any) -> pd.DataFrame:
        processes = parse_jobs(jobs)
        adviser, consultation, _ = consult_local(source, reading, given)
        answer = adviser.advise(consultation, Runner(processes))
        more = {key: answer.pop(key) for key in ("notes", "candidates")}
        frame = pd.DataFrame([answer])
        frame.attrs.update(more)
        return frame

    return with_options(
        recommend, "recommend", options_of_advisers(), _ADVICE, DEFAULT_TASK, ["task"]
    )


def with_options(
    run: Callable[[Source, dict[str, Any], Any, Any], pd.DataFrame],
    name: str,
    declared: Mapping[str, Option],
    summary: str,
    usual_task: str,
    more: Sequence[str] = (),
) -> Callable[..., pd.DataFrame]:
    """A function with a keyword and a line of help for each option."""
    defaults = {key: _shown_default(each) for key, each in declared.items()}
    defaults |= dict.fromkeys(["jobs", "reading", *more])
    keywords = [Parameter(key, Parameter.KEYWORD_ONLY, default=x) for key, x in defaults.items()]
    signature = Signature([Parameter("source", Parameter.POSITIONAL_OR_KEYWORD), *keywords])

    def function(source: Source, **given: Any) -> pd.DataFrame:
        # Another task has keywords of its own, which its options check.
        if not given.get("task") and (unknown := given.keys() - defaults.keys()):
            raise TypeError(f"{name}() got an unexpected keyword argument {min(unknown)!r}")
        jobs, reading = given.pop("jobs", None), given.pop("reading", None)
        with as_programs(given, _task_named(given.get("task"), usual_task)) as named:
            return run(source, named, jobs, reading)

    lines = [
        textwrap.fill(f"{key}: {each.described}", 96, subsequent_indent="    ")
        for key, each in declared.items()
    ]
    function.__doc__ = "\n\n".join([cleandoc(summary), _SOURCE, "\n".join(lines)])
    function.__name__ = function.__qualname__ = name
    function.__module__ = "dpcomp"
    function.__signature__ = signature.replace(return_annotation=pd.DataFrame)  # type: ignore[attr-defined]
    return function


def _task_named(given: Any, usual: str) -> str:
    return task_of(str(given or usual).strip().lower())


def _shown_default(declared: Option) -> Any:
    is_plain = declared.name in TaskOptions.declared() or declared.item_type is bool
    return declared.default if is_plain else None


def audit(
    algorithm: str | os.PathLike[str] | Callable[..., Any],
    *,
    task: str | None = None,
    epsilon: float = 1,
    delta: float | None = None,
    effort: float = 1,
    seed: int = SEED,
) -> pd.DataFrame:
    """Look for a privacy violation, and return one row with the `verdict` and its figures.

    `algorithm` is a built-in's name, a program's path, or a function. A function is for range
    queries, unless `task` names another. The result's `attrs["report"]` is the whole report, with
    the evidence. Finding no violation does not prove privacy.

    Raises `InputError` for an algorithm or options that cannot be used.
    """
    options = AuditOptions.parse(epsilon=epsilon, delta=delta, effort=effort, seed=seed)
    with as_programs({"algorithm": algorithm}, _task_named(task, DEFAULT_TASK)) as named:
        report = run_audit(label := os.fspath(named["algorithm"]), options)
    frame = pd.DataFrame([summary_of(label, report)])
    frame.attrs["report"] = report.to_json()
    return frame


def benchmark(
    name: str | os.PathLike[str], *, algorithms: Any = None, fresh: bool = False, jobs: Any = None
) -> pd.DataFrame:
    """Rank algorithms on a standard benchmark, or on one in a file, as a site's leaderboard does.

    `algorithms` are names, programs' paths or functions. Unless a built-in is among them, all the
    built-ins join in. Finished trials are kept on disk, and `fresh` runs them again.

    Raises `InputError` for a benchmark or algorithms that cannot be used.
    """
    found = find_benchmark(name)
    with as_programs({"algorithms": algorithms}, found.task) as named:
        board = run_benchmark(found, BenchmarkOptions.parse(**named, fresh=fresh), parse_jobs(jobs))
    return frame_of(Board(board.rows, get_task(found.task), found.name), board.notes)


def inspect(source: Source, *, reading: Overrides | None = None) -> pd.DataFrame:
    """Show how data is read, with one row for each column.

    The result's `attrs` hold the number of `rows`, the `notes` and the `reading`. Here and in the
    other functions, `reading` overrides it, as in `{"decimal": "comma", "missing": [-999]}`.
    """
    description = describe(open_source(source, reading))
    frame = pd.DataFrame(description.pop("columns"))
    frame.attrs.update(description)
    return frame


def schema(
    source: Source, *, columns: Any = None, bins: Any = None, reading: Overrides | None = None
) -> dict[str, Any]:
    """Draft a table's schema, with up to `bins` bins for each number or date. It is not private.

    The other functions take the result as their `schema`.
    """
    return dict(json.loads(drafted(source, columns, bins, reading)[0].text))
