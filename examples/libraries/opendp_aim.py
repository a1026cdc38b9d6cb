"""OpenDP's AIM, with few rounds, since each compiles its model again."""

import functools

import numpy as np
import opendp.prelude as dp
import polars as pl

MANIFEST = {
    "task": "marginals",
    "guarantee": "zcdp",
    # It makes synthetic rows with pandas, and does not ask for it.
    "packages": ["opendp[mbi]==0.16.0", "pandas==3.1.2"],
    "seeded": False,
    "parameters": {"rounds": 6},
    "citation": "The OpenDP Library",
}
dp.enable_features("contrib")


def frame(rows):
    return pl.LazyFrame({f"c{column}": values for column, values in enumerate(rows.T)})


@functools.cache
def mechanism(sizes, rho, ways, rounds):
    """Making it takes as long as running it, and needs no data."""
    keys = {f"c{column}": list(range(size)) for column, size in enumerate(sizes)}
    context = dp.Context.compositor(
        data=frame(np.zeros((0, len(sizes)), np.int64)),
        privacy_unit=dp.unit_of(contributions=1),
        privacy_loss=dp.loss_of(rho=rho),
    )
    algorithm = dp.mbi.AIM(queries=ways, rounds=rounds)
    query = context.query(rho=rho).select(*keys).contingency_table(keys=keys, algorithm=algorithm)
    return query.resolve()


def run(rows, sizes, workload, rho, rng, rounds):
    made = mechanism(tuple(map(int, sizes)), rho, max(1, *map(len, workload)), rounds)
    synthetic = made(frame(rows.astype(np.int64))).synthesize()
    # OpenDP adds a category for no value to each column, and these tables have none.
    return np.array(
        synthetic.select(frame(rows).collect_schema().names()).drop_nulls().to_numpy(), int
    )
