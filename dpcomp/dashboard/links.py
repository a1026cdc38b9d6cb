"""Ways back to a result: a page's address, or the command that gives the same figures."""

import shlex
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from dpcomp.bench.ensembles.problem import EXTENT
from dpcomp.bench.results import Row
from dpcomp.jobs.commas import list_text
from dpcomp.jobs.options import number_text
from dpcomp.jobs.workloads import is_standard


def release_query(label: str, epsilon: float | None, **more: int | str) -> str:
    level = {"epsilon": number_text(epsilon)} if epsilon else {}
    return urlencode({"algorithm": label, **level, **more}, safe=":")


def view_query(address: Mapping[str, str], **changes: str) -> str:
    """An address of the explorer. An empty value takes its default."""
    return urlencode({name: x for name, x in {**address, **changes}.items() if x}, safe=":,=@")


def link_to(row: Row) -> str:
    """The address of a row's first trial."""
    conditions = ("sites", "learner") if "sites" in row else EXTENT
    place = {name: row[name] for name in conditions if name in row}
    return release_query(row["algorithm"], row["epsilon"], **place)


def command_line(command: str, source: str, options: Mapping[str, Any]) -> str:
    words = ["dpcomp", command, f"./{source}" if source.startswith("-") else source]
    for name, value in sorted(options.items()):
        if value:
            flag = f"--{name.replace('_', '-')}"
            words += [flag] if value is True else [flag, option_text(value)]
    return shlex.join(words)


def with_workload_path(options: Mapping[str, Any], file: int | None) -> dict[str, Any]:
    """A file of ranges may have the name of a standard workload."""
    is_ambiguous = file and is_standard(options["workload"])
    return {**options, "workload": "./" * bool(is_ambiguous) + options["workload"]}


def option_text(value: Any) -> str:
    if isinstance(value, list | tuple):
        whole = not any(isinstance(each, float) for each in value)
        return list_text([*map(option_text, value)], whole=whole)
    return number_text(value) if isinstance(value, float) else str(value)
