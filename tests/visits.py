"""A table in which people have several rows."""

import numpy as np
import pandas as pd


def visits(people=1500, seed=0):
    rng = np.random.default_rng(seed)
    patient = np.arange(people).repeat(rng.geometric(0.25, people))
    columns = {
        "patient_id": [f"P{number:05}" for number in patient],
        "region": rng.choice(["north", "south", "east"], people)[patient],
        "diagnosis": rng.choice(["flu", "asthma", "eczema", "gout"], len(patient)),
        "age": rng.integers(0, 90, people)[patient],
        "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 60, len(patient)), "D"),
    }
    return pd.DataFrame(columns).sample(frac=1, random_state=seed, ignore_index=True)
