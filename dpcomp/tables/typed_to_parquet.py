"""A program: a file with declared types in, and out the same table as Parquet."""

import io
import json
import resource
import sys
from contextlib import suppress
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import json as json_lines
from pyarrow import parquet

_READERS = {"Stata": "dta", "SPSS": "sav", "SAS": "sas7bdat", "SAS transport": "xport"}


def main(kind: str) -> None:
    content, notes = io.BytesIO(sys.stdin.buffer.read()), list[str]()
    if kind == "JSON Lines":
        table = json_lines.read_json(content, json_lines.ReadOptions(use_threads=False))
    else:
        frame = _arff(content) if kind == "ARFF" else _labelled(content, kind, notes)
        table = pa.Table.from_pandas(frame, preserve_index=False, nthreads=1)
    print(json.dumps({"notes": notes}), flush=True)
    parquet.write_table(table, sys.stdout.buffer)


def _arff(content: io.BytesIO) -> pd.DataFrame:
    import arff

    read = arff.load(io.TextIOWrapper(content, "utf-8-sig", "replace"))
    frame = pd.DataFrame(read["data"], columns=[name for name, _ in read["attributes"]])
    for name, levels in read["attributes"]:
        if isinstance(levels, list):
            frame[name] = pd.Categorical(frame[name], levels, ordered=True)
    return frame


def _labelled(content: io.BytesIO, kind: str, notes: list[str]) -> Any:
    import pyreadstat

    frame, facts = getattr(pyreadstat, f"read_{_READERS[kind]}")(content)
    for name, labels in facts.variable_value_labels.items():
        present = set(frame[name].dropna()) - {""}
        if present <= labels.keys():
            levels = [*dict.fromkeys(labels[code] for code in sorted(present))]
            frame[name] = pd.Categorical(frame[name].map(labels), levels, ordered=True)
        elif codes := sorted(present & labels.keys()):
            notes.append(
                f"Column {name!r} keeps its codes, because only some have labels, such as "
                f"{str(codes[-1]).removesuffix('.0')} for {labels[codes[-1]]!r}. Give any that "
                "mean no value as markers of missing values."
            )
    return frame


if __name__ == "__main__":
    with suppress(ValueError):  # A lower limit is set already.
        resource.setrlimit(resource.RLIMIT_DATA, (int(sys.argv[2]),) * 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    main(**json.loads(sys.argv[1]))
