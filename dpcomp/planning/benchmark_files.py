"""A benchmark as TOML or JSON. `docs/benchmarks.md` describes the format."""

import json
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import pydantic
from pydantic import Field

from dpcomp.bench.task import get_task
from dpcomp.errors import InputError, refusing
from dpcomp.planning.benchmarks import Benchmark, BenchmarkCase, BenchmarkSet
from dpcomp.planning.common_options import GREATEST_EPSILON, LEAST_DELTA, LEAST_EPSILON
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.released import DEFAULT_TASK, task_of
from dpcomp.spelling import option_text

MAX_BYTES, MAX_CASES, MAX_TRIALS = 2**20, 100, 1000
NAME = r"[a-z0-9]+(-[a-z0-9]+)*-v[1-9]\d*"
_SET_FOR_ALL = ("algorithms", "epsilons", "delta", "rhos", "trials", "seed", "settle")

_Title = Annotated[str, Field(max_length=200, pattern=r"^[^\x00-\x1f]*$")]
_Epsilon = Annotated[float, Field(ge=LEAST_EPSILON, le=GREATEST_EPSILON)]


class _WithOptions(pydantic.BaseModel, extra="allow", coerce_numbers_to_str=True):
    """Its further keys are options of the task."""

    title: _Title = ""


class _Data(_WithOptions):
    source: Annotated[str, Field(min_length=1, max_length=1000, pattern=r"^[^\x00]*$")]
    hidden: pydantic.StrictBool = False


class _Level(_WithOptions):
    epsilon: _Epsilon | None = None


class _Definition(pydantic.BaseModel, extra="forbid", allow_inf_nan=False):
    name: Annotated[str, Field(max_length=64, pattern=f"^{NAME}$")]
    title: _Title = ""
    task: _Title = DEFAULT_TASK
    data: Annotated[list[_Data], Field(min_length=1, max_length=MAX_CASES)]
    options: dict[str, Any] = {}
    epsilons: Annotated[list[_Epsilon], Field(max_length=MAX_CASES)] = []
    levels: Annotated[list[_Level], Field(max_length=MAX_CASES)] = []
    delta: Annotated[float, Field(ge=0, lt=1)] = 0
    trials: Annotated[int, Field(le=MAX_TRIALS)] = 50
    score: _Title = ""
    remark: _Title = ""
    # What a standard benchmark says of itself, so that listing it loads no data.
    error_words: _Title = "The error"
    dimensions: int | None = None
    problem: _Title = ""
    unit: _Title = "row"


def parse_definition(text: str) -> dict[str, Any]:
    if len(text) > MAX_BYTES:
        raise InputError(f"A benchmark's definition may have {MAX_BYTES:,} bytes.")
    try:
        return dict((json.loads if text.lstrip().startswith("{") else tomllib.loads)(text))
    except (ValueError, RecursionError) as error:
        raise InputError(f"The benchmark is neither TOML nor JSON: {error}.") from None


def benchmark_of(definition: Mapping[str, Any]) -> Benchmark:
    """No data is loaded. Each of its `data` comes at every level."""
    try:
        given = _Definition.model_validate(definition)
    except pydantic.ValidationError as errors:
        place, fault = (first := errors.errors()[0])["loc"], first["msg"]
        if place == ("name",):
            fault = "Give lower-case words with hyphens and a version, as in clinic-ages-v1"
        key = " ".join(str(x + 1 if isinstance(x, int) else x) for x in place)
        raise InputError(f"In the benchmark, {key}: {fault}.", str(place[0])) from None
    task, levels = task_of(given.task.lower()), [_Level(epsilon=x) for x in given.epsilons]
    cases = [
        _case(task, given.options, data, level)
        for data in given.data
        for level in [*levels, *given.levels] or [_Level()]
    ]
    if len(cases) > MAX_CASES or len({case.title for case in cases}) < len(cases):
        raise InputError(f"A benchmark has up to {MAX_CASES} cases, and no two with one title.")
    own = given.model_dump(exclude={"data", "options", "epsilons", "levels"})
    own.update(task=task, title=given.title or given.name)
    return Benchmark(**own, cases=cases)


def _case(task: str, shared: Mapping[str, Any], data: _Data, level: _Level) -> BenchmarkCase:
    own, further = _as_typed(data.model_extra or {}), _as_typed(level.model_extra or {})
    options = _as_typed(shared) | own | further
    if taken := [name for name in _SET_FOR_ALL if name in options]:
        raise InputError(f"{taken[0]} is no option of a single case. Leave it out there.")
    named = [Path(data.source).name, *(f"{name} {value}" for name, value in own.items())]
    at = [f"{name} {x}" for name, x in further.items()]
    at += [f"ε = {level.epsilon:g}"] if level.epsilon else []
    titles = data.title or ", ".join(named), level.title or ", ".join(at) or "as it is"
    return BenchmarkCase(*titles, task, data.source, options, level.epsilon, data.hidden)


def _as_typed(options: Mapping[str, Any]) -> dict[str, int | str]:
    def typed(value: Any) -> int | str:
        if isinstance(value, dict):
            return json.dumps(value, default=str)
        return value if type(value) is int else option_text(value)

    return {name.replace("-", "_"): typed(value) for name, value in options.items()}


def checked(benchmark: Benchmark) -> Benchmark:
    """A user's benchmark, with what its planned cases say of it."""
    task, score = get_task(benchmark.task), benchmark.score
    if not (own := task.part("benchmarks")):
        raise InputError(f"The task {task.name} has no leaderboards.", "task")
    if score not in ("", task.ranked_by, *own.scores):
        raise InputError(
            f"Choose the score from {', '.join([task.ranked_by, *own.scores])}.", "score"
        )
    if any(
        (case.epsilon is None) != (task.guarantee is Guarantee.NONE) for case in benchmark.cases
    ):
        needs = "no" if task.guarantee is Guarantee.NONE else "an"
        raise InputError(f"Each case of {task.name} needs {needs} epsilon.", "epsilons")
    if benchmark.delta and (not task.further_guarantees or benchmark.delta < LEAST_DELTA):
        raise InputError(f"The task {task.name} does not take this δ.", "delta")
    kinds, units, least = set[int | str | None](), set[str](), 2
    for case in benchmark.cases:
        try:
            kinds.add(case.problem.kind)
        except InputError as error:
            raise InputError(f"In the case “{case.title}”: {error}", "options") from error
        units.add(case.problem.unit(case.plan.conditions[0]))
        least = max(least, 2 * task.runs_per_sample * (case.problem.samples != 1))
    if len(kinds) > 1 or len(units) > 1:
        mixed = " and ".join(sorted(map(str, kinds if len(kinds) > 1 else units)))
        raise InputError(f"All cases must be of one kind, and these have {mixed}.", "options")
    if benchmark.trials < least:
        raise InputError(f"Give these cases at least {least} trials.", "trials")
    (kind,), (unit,) = kinds, units
    return replace(
        benchmark,
        dimensions=kind if isinstance(kind, int) else None,
        problem=kind if isinstance(kind, str) else "",
        unit=unit,
        score=score if score in own.scores else "",
        error_words=own.scores.get(score, benchmark.error_words),
    )


def open_benchmark(path: Path) -> Benchmark:
    """Its data files lie beside it. The site never calls this."""
    with (
        refusing(f"Cannot read {path} as text.", OSError, ValueError),
        path.open(encoding="utf-8-sig") as file,
    ):
        benchmark = benchmark_of(parse_definition(file.read(MAX_BYTES + 1)))
    beside = ((case, (path.parent / case.source).absolute()) for case in benchmark.cases)
    cases = [replace(case, source=str(file)) if file.is_file() else case for case, file in beside]
    return checked(replace(benchmark, cases=cases))


def standard_benchmarks(
    module_file: str, *, also_with_delta: bool = False, **more: Any
) -> BenchmarkSet:
    """Those in the folder `standard` beside a task's module. `more` is for `BenchmarkSet`."""
    files = sorted(Path(module_file).with_name("standard").glob("*.toml"))
    own = [benchmark_of(parse_definition(path.read_text("utf-8"))) for path in files]
    return BenchmarkSet([*own, *(each.with_delta() for each in own if also_with_delta)], **more)
