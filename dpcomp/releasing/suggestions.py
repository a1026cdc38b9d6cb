"""The command and the draft schema with which advice and dashboards end. It releases nothing."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from dpcomp.algorithms.marginals.common.workloads import WAYS
from dpcomp.algorithms.ranges.common.post import RAW, WHOLE
from dpcomp.algorithms.ranges.common.workloads import STANDARD
from dpcomp.bench.results import Row, epsilon_of
from dpcomp.privacy.targets import USUAL_DELTA
from dpcomp.releasing.listed import LISTED, MAKE_ROWS, MARGINALS, RANGES, listed_algorithm, nearest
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
    row, label, remarks = _choice(RANGES, ranked)
    flags = {"columns": options["columns"], "algorithm": label}
    if label.startswith("auto") and options.get("workload") in STANDARD:
        flags["workload"] = options["workload"]
    if (post := row.get("post") or RAW) != WHOLE and not remarks:
        remarks.append(
            f"It gives whole counts from 0 up, which changes the error somewhat. For just what was "
            f"measured here, add --post {post}."
        )
    entries = {axis["name"]: entry_of(Axis(**axis)) for axis in details["axes"]}
    return _suggestion(RANGES, source, options, flags, row, entries, remarks)


def for_tables(source: str, options: Facts, details: Facts, ranked: Sequence[Row]) -> Suggestion:
    row, label, remarks = _choice(MARGINALS, ranked)
    entries, makes_rows = dict(details["schema"]), label.partition(":")[0] in MAKE_ROWS
    flags = {"algorithm": label, "tables": options.get("tables")}
    if not flags["tables"]:
        flags |= {"ways": options.get("ways") or min(WAYS, len(entries)), "synthetic": makes_rows}
    return _suggestion(MARGINALS, source, options, flags, row, entries, remarks)


def _choice(task: str, ranked: Sequence[Row]) -> tuple[Row, str, list[str]]:
    unable = f"{ranked[0]['algorithm']} cannot make a real release."
    if row := next((x for x in ranked if x["algorithm"].partition(":")[0] in LISTED[task]), None):
        instead = f"{unable} Of those here that can, {row['algorithm']} is best."
        return row, row["algorithm"], [instead] * (row is not ranked[0])
    like = nearest(task, ranked[0]["algorithm"])
    remark = (
        f"{unable} {like} is the nearest that can, and its error may be larger. To be sure, ask "
        "the adviser again with “For a real release”, or --for-release."
    )
    return ranked[0], like, [remark]


def _suggestion(
    task: str,
    source: str,
    options: Facts,
    flags: Facts,
    row: Row,
    entries: Facts,
    remarks: list[str],
) -> Suggestion:
    needs_delta = listed_algorithm(task, flags["algorithm"]).guarantee.is_relaxed
    delta = needs_delta and (row.get("privacy_delta") or USUAL_DELTA)
    if needs_delta and row.get("guarantee", "pure") == "pure":
        remarks.append("It needs a δ, since no listed algorithm makes rows under a pure ε.")
    privacy = {"epsilon": number_text(epsilon_of(row)), "delta": delta and number_text(delta)}
    people = {"person": options.get("person"), "cap": row.get("cap")}
    files = {"schema": "schema.json", "ledger": "budget.jsonl", "out": "release"}
    return {
        "command": command_line("release", source, {**flags, **privacy, **people, **files}),
        "schema": Schema(entries, is_draft=True).text,
        "total": math.ceil(epsilon_of(row)),
        "remarks": remarks,
    }
