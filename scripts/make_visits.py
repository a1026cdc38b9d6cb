"""Write two made-up tables of visits to a clinic, for the tutorial on releases."""

import numpy as np
import pandas as pd

REGIONS, KINDS = ["North", "South", "East", "West"], ["check-up", "illness", "injury"]


def visits(seed: int, patients: int = 20_000) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    age = (100 * rng.beta(2, 2.5, patients)).astype(int)
    people = {
        "patient": [f"P{number:05}" for number in range(patients)],
        "age": age,
        "sex": rng.choice(["F", "M"], patients),
        "region": rng.choice(REGIONS, patients, p=[0.4, 0.3, 0.2, 0.1]),
    }
    table = pd.DataFrame(people).iloc[np.arange(patients).repeat(rng.geometric(0.7 - age / 250))]
    draw = rng.random(len(table))
    kind = (draw > 0.5 - table["age"] / 300).astype(int) + (draw > 0.7 + table["age"] / 400)
    return table.assign(kind=np.take(KINDS, kind)).sample(frac=1, random_state=rng)


if __name__ == "__main__":
    for seed, name in enumerate(["visits.csv", "look-alike.csv"]):
        visits(seed).to_csv(name, index=False)
