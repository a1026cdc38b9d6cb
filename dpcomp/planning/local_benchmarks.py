"""A benchmark's leaderboard on the user's own machine, by the very trials that a site runs."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from dpcomp.algorithms import registry
from dpcomp.algorithms.base import Algorithm
from dpcomp.bench.kept import keep_batches, kept_batches
from dpcomp.bench.local import processes_for, run_round
from dpcomp.bench.options import Options, option
from dpcomp.bench.programs.submitted import Submitted, as_algorithm, open_program
from dpcomp.bench.results import Measured, Row
from dpcomp.bench.setting import Setting, TrialError
from dpcomp.bench.task import get_task
from dpcomp.errors import InputError
from dpcomp.planning import contestants
from dpcomp.planning.benchmark_files import open_benchmark
from dpcomp.planning.benchmarks import Benchmark, BenchmarkCase, all_benchmarks
from dpcomp.planning.common_options import parse_algorithms
from dpcomp.planning.ranking import Placing, rank
from dpcomp.wording import counted


class BenchmarkOptions(Options):
    algorithms: tuple[str, ...] | None = option(
        None,
        "Built-ins, libraries or programs, as in ./mine.py. Unless it names a built-in, they all "
        "join in, as on a site.",
        unset="the built-ins",
        parse=parse_algorithms,
    )
    fresh: bool = option(False, "Run again the trials that were kept from earlier runs.")


@dataclass(frozen=True)
class LocalBoard:
    rows: list[Row]
    notes: list[str]


def find_benchmark(given: str | os.PathLike[str]) -> Benchmark:
    if known := all_benchmarks().get(str(given).strip().lower()):
        return known
    if not (path := Path(given).expanduser()).is_file():
        raise InputError(
            f"There is no benchmark or file “{given}”. Choose from {', '.join(all_benchmarks())}."
        )
    return open_benchmark(path)


def run_benchmark(
    benchmark: Benchmark,
    options: BenchmarkOptions,
    jobs: int | None = None,
    after_case: Callable[[], object] = lambda: None,
) -> LocalBoard:
    task, entries = get_task(benchmark.task), _entries(benchmark, options.algorithms or ())
    unranked = {label: why for label, x in entries.items() if (why := _objection(benchmark, x))}
    results: dict[str, list[contestants.CaseResult]] = {x: [] for x in entries if x not in unranked}
    new = 0
    for case in benchmark.cases:
        settings = dict(_settings(benchmark, case, {x: entries[x] for x in results}, unranked))
        measured = {x: Measured(x, each.algorithm, case.epsilon) for x, each in settings.items()}
        for label, setting in settings.items() if not options.fresh else ():
            measured[label].batches = kept_batches(setting, benchmark.trials)
        owed = [
            (settings[x], each, benchmark.trials)
            for x, each in measured.items()
            if not each.batches
        ]
        _run(owed, jobs, len(benchmark.cases))
        new += len(owed) * benchmark.trials
        for label, each in measured.items():
            if each.failure:
                unranked[label] = f"on {case.title}, {each.failure}"
            else:
                results[label].append(
                    contestants.case_result(benchmark, each, case.problem.samples)
                )
        results = {label: cases for label, cases in results.items() if label not in unranked}
        after_case()
    placings = rank(task, results) | {x: Placing(unranked=why) for x, why in unranked.items()}
    rows = [
        {"algorithm": label, **placing.figures(task), **_claims(entries[label])}
        for label, placing in placings.items()
    ]
    notes = [f"{counted(new, 'trial')} were run. Any others were kept from earlier runs."]
    if any(isinstance(each, Submitted) for each in entries.values()):
        notes.append("A site ranks a program only if it passes the audit. Try dpcomp audit.")
    return LocalBoard(rows, notes)


def _entries(benchmark: Benchmark, labels: Sequence[str]) -> dict[str, Algorithm]:
    task, entries = benchmark.task, dict[str, Algorithm]()
    for label in labels:
        name, texts = registry.split_label(label)
        if registry.is_program(name):
            entries[label] = as_algorithm(open_program(name, task), texts)
        else:
            entries[label] = contestants.resolve_contestant(task, label)
    if all(isinstance(each, Submitted) for each in entries.values()):
        own = (x for x, of in contestants.built_in_contestants().items() if of == task)
        built_ins = {label: contestants.resolve_contestant(task, label) for label in own}
        entries |= {x: each for x, each in built_ins.items() if not _objection(benchmark, each)}
    return entries


def _objection(benchmark: Benchmark, algorithm: Algorithm) -> str | None:
    return benchmark.objection(contestants.kinds_of(algorithm), algorithm.guarantee)


def _settings(
    benchmark: Benchmark,
    case: BenchmarkCase,
    entries: dict[str, Algorithm],
    unranked: dict[str, str],
) -> Iterator[tuple[str, Setting]]:
    """Those that decline the case join the `unranked`."""
    for label, algorithm in entries.items():
        try:
            yield label, contestants.plan_case(label, algorithm, case, benchmark).settings()[0][1]
        except TrialError as error:
            unranked[label] = str(error)


def _run(owed: Sequence[tuple[Setting, Measured, int]], jobs: int | None, cases: int) -> None:
    for setting, _, _ in owed:
        setting.algorithm.warm_up()
    seconds = cases * sum(setting.seconds_per_trial * trials for setting, _, trials in owed)
    run_round(owed, processes_for(seconds, jobs), lambda trials: None)
    for setting, measured, trials in owed:
        if not measured.failure:
            keep_batches(setting, trials, measured.batches)


def _claims(algorithm: Algorithm) -> Row:
    return {
        "public": ", ".join(algorithm.public) or None,
        "guarantee": algorithm.guarantee.keyword,
        "repeatable": algorithm.is_seeded,
        "packages": ", ".join(algorithm.packages) or None,
    }
