"""Storing a user's benchmark, and handing its definition out."""

import dataclasses
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db import IntegrityError, transaction
from django.db.models import Q, QuerySet

from dpcomp.bench.plan import Plan
from dpcomp.bench.task import Problem, get_task
from dpcomp.catalog.models import Dataset, Viewer
from dpcomp.catalog.quotas import check_queue, check_storage, take_turn
from dpcomp.contests.boards import ask_for_scorings
from dpcomp.contests.models import Case, CustomBenchmark
from dpcomp.errors import InputError, blame, refusing
from dpcomp.experiments.site_task import site_of
from dpcomp.experiments.submit import check_totals
from dpcomp.planning.benchmark_files import MAX_BYTES, benchmark_of, checked, parse_definition
from dpcomp.planning.benchmarks import Benchmark, BenchmarkCase, all_benchmarks, posed
from dpcomp.planning.planner import plan_run
from dpcomp.planning.runs import RunContext


@dataclass(frozen=True, kw_only=True)
class _NewCase(BenchmarkCase):
    dataset: Dataset
    made: Plan

    def planned(self) -> tuple[Plan, Problem]:
        return self.made, posed(self.made)


def usable_datasets(owner: User) -> QuerySet[Dataset]:
    return Dataset.objects.filter(Q(example=True) | Q(owner=owner))


def read_definition(upload: "UploadedFile[bytes]") -> dict[str, Any]:
    with blame("file"), refusing("Save the benchmark's file as UTF-8.", UnicodeError):
        return parse_definition(upload.read(4 * MAX_BYTES + 4).decode("utf-8-sig"))


def define(definition: Mapping[str, Any], owner: User) -> tuple[CustomBenchmark, bool]:
    """It is private at first. The same definition finds it again, and is not new."""
    sources = {case.source for case in benchmark_of(definition).cases}
    datasets = {source: _dataset(source, owner) for source in sources}
    # By its file's name, the definition also runs on a machine that has the files.
    used = [datasets[str(each["source"])] for each in definition["data"]]
    data = [x | _named(y, owner) for x, y in zip(definition["data"], used, strict=True)]
    with refusing("A benchmark cannot hold nan or inf.", ValueError):
        text = json.dumps({**definition, "data": data}, default=str, allow_nan=False)
    given = benchmark_of(stored := json.loads(text.replace("\\u0000", " ")))
    if (known := owner.benchmarks.filter(name=given.name).first()) and known.definition == stored:
        return known, False
    _check_name(given.name)
    levels = len(given.cases) // len(used)
    cases = [_planned(case, used[n // levels]) for n, case in enumerate(given.cases)]
    _check_hidden(cases)
    benchmark = checked(dataclasses.replace(given, cases=cases))
    plans = [dataclasses.replace(x.made, epsilons=[x.epsilon], trials=given.trials) for x in cases]
    seconds, trials = sum(x.seconds for x in plans), sum(x.total_trials for x in plans)
    check_totals(seconds, trials)
    with transaction.atomic():
        take_turn(owner)
        check_queue(owner, seconds, trials)
        row = _store(benchmark, cases, stored, owner)
        check_storage(owner)
        ask_for_scorings(row, owner)
    return row, True


def _dataset(source: str, owner: User) -> Dataset:
    usable = usable_datasets(owner)
    by_number = Q(pk=int(source[:18])) if source.isascii() and source.isdecimal() else Q(pk=None)
    if len(found := list(usable.filter(by_number) or usable.filter(source=source))) == 1:
        return found[0]
    if found:
        numbers = " or ".join(str(each.pk) for each in found)
        raise InputError(f"Several datasets are called “{source}”. Give {numbers}.", "data")
    raise InputError(
        f"“{source}” is no example, and neither the name nor the number of a dataset of yours.",
        "data",
    )


def _named(dataset: Dataset, owner: User) -> dict[str, str]:
    is_unique = usable_datasets(owner).filter(source=dataset.source).count() == 1
    return {"source": dataset.source if is_unique else str(dataset.pk)}


def _check_name(name: str) -> None:
    if name in all_benchmarks() or CustomBenchmark.objects.filter(name=name).exists():
        raise _taken(name)


def _taken(name: str) -> InputError:
    return InputError(
        f"The name {name} is taken, and a benchmark never changes. Give another name or version.",
        "name",
    )


def _planned(case: BenchmarkCase, dataset: Dataset) -> _NewCase:
    try:
        options = site_of(case.task).read_options(case.options)
        context = RunContext(dataset.open(), dataset.table_example)
        plan = plan_run(get_task(case.task), options, context).plan
    except InputError as error:
        raise InputError(f"In the case “{case.title}”: {error}", "options") from error
    return _NewCase(**vars(case), dataset=dataset, made=plan)


def _check_hidden(cases: list[_NewCase]) -> None:
    if not (shown := {case.dataset for case in cases if not case.is_hidden}):
        raise InputError("Give at least one dataset that is not hidden.", "data")
    if sealed := Case.objects.filter(dataset__in=shown, is_hidden=True).first():
        raise InputError(f"“{sealed.dataset}” is hidden in {sealed.benchmark}.", "data")
    for dataset in (case.dataset for case in cases if case.is_hidden):
        is_met = dataset in shown or dataset.benchmark_cases.filter(is_hidden=False).exists()
        if dataset.example or dataset.public or is_met:
            raise InputError(
                f"Others can learn what “{dataset}” holds, so it cannot be hidden. Choose a "
                "private dataset of yours that no public case uses.",
                "hidden",
            )


def _store(
    benchmark: Benchmark, cases: list[_NewCase], definition: dict[str, Any], owner: User
) -> CustomBenchmark:
    facts = {k: x for k, x in vars(benchmark).items() if k not in ("name", "task", "cases")}
    try:
        row = owner.benchmarks.create(
            name=benchmark.name, task=benchmark.task, definition=definition, facts=facts
        )
    except IntegrityError:
        raise _taken(benchmark.name) from None
    for case in cases:
        row.cases.create(
            **{name: getattr(case, name) for name in ("dataset", "data", "level", "epsilon")},
            problem=case.made.problem.to_bytes(),
            conditions=dict(case.made.conditions[0]),
            is_hidden=case.is_hidden,
        )
    return row


def publish(benchmark: CustomBenchmark) -> None:
    benchmark.public = True
    benchmark.save(update_fields=["public"])


def definition_for(benchmark: CustomBenchmark, viewer: Viewer) -> dict[str, Any]:
    """Only its owner sees the hidden cases."""
    if benchmark.owner == viewer:
        return dict(benchmark.definition)
    shown = [each for each in benchmark.definition["data"] if not each.get("hidden")]
    return {**benchmark.definition, "data": shown}
