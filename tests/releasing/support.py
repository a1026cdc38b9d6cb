"""Small tables, and releases of them."""

import json

import numpy as np
import pandas as pd

import dpcomp

SCHEMA = {
    "age": {"bounds": [0, 100], "bins": 100},
    "band": 4,
    "sex": ["F", "M"],
    "region": ["North", "South", "other"],
    "day": {"bounds": ["2024-01", "2024-12"], "bins": 12},
}
HISTOGRAM, TABLES = {"columns": "age"}, {"tables": "band*sex,sex*region,band*region"}
SYNTHETIC = {"synthetic": True, "columns": "band,sex,region"}


def visits(rows=400):
    rng = np.random.default_rng(0)
    patient = rng.integers(0, rows // 3, rows)
    age = (patient * 7) % 60 + 20
    return pd.DataFrame(
        {
            "patient": [f"P{each}" for each in patient],
            "age": age,
            "band": age // 25,
            "sex": np.where(patient % 3, "F", "M"),
            "region": np.where(age + rng.normal(0, 10, rows) > 50, "North", "South"),
            "day": [f"2024-{month:02}-15" for month in rng.integers(1, 13, rows)],
        }
    )


def release(folder, source, **given):
    """With a new ledger, unless the folder has one."""
    folder.mkdir(exist_ok=True)
    if not (ledger := folder / "budget.jsonl").exists():
        dpcomp.ledger(ledger, create=True, epsilon=3, delta=1e-6)
    usual = {"schema": SCHEMA, "epsilon": 1, "ledger": ledger, "out": folder / "out"}
    return dpcomp.release(source, **usual | given)


def arguments(folder, out="out", epsilon="1"):
    """Of a command, whose files it makes."""
    visits().to_csv(folder / "visits.csv", index=False)
    (folder / "schema.json").write_text(json.dumps(SCHEMA))
    given = {"schema": "schema.json", "ledger": "budget.jsonl", "out": out}
    paths = [f"--{name}={folder / file}" for name, file in given.items()]
    return ["release", str(folder / "visits.csv"), "--columns=sex", f"--epsilon={epsilon}", *paths]
