"""An experiment as one zip file: its options, its data as a user's files, and its results."""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dpcomp.algorithms import registry
from dpcomp.algorithms.base import Algorithm
from dpcomp.bench.plan import Plan
from dpcomp.bench.programs.package import read_package
from dpcomp.bench.programs.program import own_program
from dpcomp.bench.programs.submitted import as_algorithm
from dpcomp.bench.results import Row
from dpcomp.bench.task import get_task
from dpcomp.bundled.table_examples import table_examples
from dpcomp.errors import InputError, refusing
from dpcomp.export import csv_text
from dpcomp.planning.overrides import given_overrides
from dpcomp.planning.planner import options_of, plan_run
from dpcomp.planning.runs import PlannedRun, RunContext
from dpcomp.planning.sources import Data, open_content

FORMAT = 1
COUNTS, TABLE, PROGRAMS = "counts.npy", "table", "programs/"
MAX_BYTES = 2**29

_MANIFEST = "experiment.json"
# Another processor may round the last digits of a sum otherwise.
_SAME_WITHIN = 1e-6


@dataclass(frozen=True)
class Bundle:
    title: str
    task: str
    options: dict[str, Any]
    example: str
    """The name of a labelled table that comes with DPComp, or nothing."""
    results: list[Row]
    files: Mapping[str, bytes] = field(repr=False)

    def to_bytes(self) -> bytes:
        manifest = {"format": FORMAT} | {k: v for k, v in vars(self).items() if k != "files"}
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(_MANIFEST, json.dumps(manifest, indent=1))
            archive.writestr("results.csv", csv_text(self.results))
            for name, content in self.files.items():
                archive.writestr(name, content)
        return packed.getvalue()

    @property
    def programs(self) -> list[str]:
        return [name.removeprefix(PROGRAMS) for name in self.files if name.startswith(PROGRAMS)]

    def plan(self, own: "Data | None", changes: dict[str, str]) -> PlannedRun:
        """On its own data, or on `own`. Its programs will run unconfined."""
        task = get_task(self.task)
        kind = options_of(task)
        if unknown := changes.keys() - kind.declared():
            raise InputError(f"This bundle's task has no option --{min(unknown)}. Leave it out.")
        example = None if own is not None else table_examples().get(self.example)
        data = own if own is not None else example.table() if example else self._data()
        needed = {k: self.options.get(k) for k, x in kind.declared().items() if x.is_required}
        changed = kind.parse(**needed | changes)
        options = kind.restore(self.options, data, self.files)
        options = options.changed(**{name: getattr(changed, name) for name in changes})
        return plan_run(task, options, RunContext(data, example, self._resolve))

    def _data(self) -> Data:
        if content := self.files.get(COUNTS) or self.files.get(TABLE):
            return open_content(content, given_overrides(self.options))
        raise InputError(
            "This bundle holds no data, because only a table's owner may take its records. Give a "
            "table with --on."
        )

    def _resolve(self, task: str, label: str) -> Algorithm:
        """Never a path: a bundle must not name a program of this machine."""
        if program := self.files.get(PROGRAMS + label):
            return as_algorithm(own_program(read_package(program, label)))
        return registry.resolve(task, label)

    def compare(self, plan: Plan, rows: Sequence[Row]) -> tuple[int, int]:
        """How many of its finished rows these repeat, and how many it has."""
        score = f"{plan.problem.task.ranked_by}_mean"

        def place(row: Row) -> tuple[Any, ...]:
            level = row.get("epsilon") or row.get("privacy_rho")
            return row.get("algorithm"), level, *map(row.get, plan.condition_names)

        def is_finished(row: Row) -> bool:
            if not plan.settles:
                return row.get("trials") == plan.trials
            # One with fewer trials may have been downloaded while it was still settling.
            return isinstance(stored := row.get("trials"), int) and stored >= trials.get(
                place(row), 0
            )

        unseeded = [label for label, each in plan.algorithms.items() if not each.is_seeded]
        found = {place(row): row[score] for row in rows}
        trials = {place(row): row["trials"] for row in rows}
        pairs = [
            (row[score], found.get(place(row)))
            for row in self.results
            if is_finished(row) and isinstance(row.get(score), float)
            if row.get("algorithm") not in unseeded
        ]
        same = (
            new is not None and math.isclose(old, new, rel_tol=_SAME_WITHIN) for old, new in pairs
        )
        return sum(same), len(pairs)


def open_bundle(path: Path) -> Bundle:
    damaged = f"{path} is damaged, or is no bundle. Download one from an experiment's page."
    faults = (zipfile.BadZipFile, zlib.error, KeyError, TypeError, ValueError, RuntimeError)
    with refusing(damaged, *faults):
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise InputError(f"{path} unpacks to more than {MAX_BYTES // 2**20} MiB.")
            files = {name: archive.read(name) for name in set(archive.namelist())}
        manifest = json.loads(files[_MANIFEST])
        if (version := manifest["format"]) != FORMAT:
            raise InputError(f"This bundle has format {version}. Upgrade DPComp to replay it.")
        texts = {name: str(manifest[name]) for name in ("title", "task", "example")}
        results = [*map(dict, manifest["results"])]
        return Bundle(**texts, options=dict(manifest["options"]), results=results, files=files)
