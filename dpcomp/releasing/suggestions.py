"""The command and the draft schema with which advice and dashboards end. It releases nothing."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from dpcomp.algorithms.ranges.common.post import RAW, WHOLE
from dpcomp.algorithms.ranges.common.workloads import STANDARD
from dpcomp.bench.results import Row, epsilon_of
from dpcomp.releasing.listed import LISTED, MAKE_ROWS, MARGINALS, RANGES, nearest
from dpcomp.spelling import command_line, number_text
from dpcomp.tables.histogram import Axis
from dpcomp.tables.schema import Schema, entry_of

Facts = Mapping[str, Any]
Suggestion = dict[str, Any]
"""The `command`, the text of its `schema`, a `total` epsilon that pays for it, and `remarks`."""


def for_histogram(
    source: str, options: Facts, details: Facts, ranked: Sequence[Row]
) -> Suggestion | None:
    """`options` and `details` are as a run stores them, and `ranked` has the best row first."""
    if not options.get("columns") or options.get("weight"):
        return None
    row, label, remarks = _choice(RANGES, ranked, LISTED[RANGES])
    flags = {"columns": options["columns"], "algorithm": label}
    if label.startswith("auto") and options.get("workload") in STANDARD:
        flags["workload"] = options["workload"]
    if (post := row.get("post") or RAW) != WHOLE and not remarks:
        remarks.append(
            f"It gives whole counts from 0 up, which changes the error somewhat. For just what was "
            f"measured here, add --post {post}."
        )
    entries = {axis["name"]: entry_of(Axis(**axis)) for axis in details["axes"]}
    return _suggestion(source, options, flags, row, entries, remarks)


def for_tables(source: str, options: Facts, details: Facts, ranked: Sequence[Row]) -> Suggestion:
    row, label, remarks = _choice(MARGINALS, ranked, usable_for(options.get("tables")))
    flags = {"algorithm": label, "tables": options.get("tables"), "ways": options.get("ways")}
    flags["synthetic"] = not flags["tables"]
    return _suggestion(source, options, flags, row, dict(details["schema"]), remarks)


def usable_for(tables: str | None) -> tuple[str, ...]:
    """Without named tables, the release is a synthetic copy."""
    return LISTED[MARGINALS] if tables else MAKE_ROWS


def _choice(task: str, ranked: Sequence[Row], usable: Sequence[str]) -> tuple[Row, str, list[str]]:
    best = ranked[0]
    if row := next((x for x in ranked if x["algorithm"].partition(":")[0] in usable), None):
        instead = f"{best['algorithm']} cannot make this release. Of those that can, this is best."
        return row, row["algorithm"], [instead] * (row is not best)
    like = nearest(task, best["algorithm"])
    like = like if like in usable else usable[-1]
    remark = (
        f"{best['algorithm']} cannot make this release. {like} is the nearest that can, and its "
        "error may be larger. To be sure, ask the adviser for a real release (--for-release)."
    )
    return best, like, [remark]


def _spends_delta(row: Row) -> bool:
    return bool(row.get("guarantee", "pure") != "pure")


def _suggestion(
    source: str, options: Facts, flags: Facts, row: Row, entries: Facts, remarks: list[str]
) -> Suggestion:
    delta = _spends_delta(row) and row.get("privacy_delta")
    privacy = {"epsilon": number_text(epsilon_of(row)), "delta": delta and number_text(delta)}
    people = {"person": options.get("person"), "cap": row.get("cap")}
    files = {"schema": "schema.json", "ledger": "budget.jsonl", "out": "release"}
    return {
        "command": command_line("release", source, {**flags, **privacy, **people, **files}),
        "schema": Schema(entries, is_draft=True).text,
        "total": math.ceil(epsilon_of(row)),
        "remarks": remarks,
    }
