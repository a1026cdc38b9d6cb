"""OpenDP's MST."""

import collections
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
    "citation": "The OpenDP Library",
}
dp.enable_features("contrib")
refusals = collections.Counter()


def frame(rows):
    return pl.LazyFrame({f"c{column}": values for column, values in enumerate(rows.T)})


@functools.cache
def mechanism(sizes, rho):
    """Making it takes as long as running it, and needs no data."""
    keys = {f"c{column}": list(range(size)) for column, size in enumerate(sizes)}
    context = dp.Context.compositor(
        data=frame(np.zeros((0, len(sizes)), np.int64)),
        privacy_unit=dp.unit_of(contributions=1),
        privacy_loss=dp.loss_of(rho=rho),
    )
    algorithm = dp.mbi.MST()
    query = context.query(rho=rho).select(*keys).contingency_table(keys=keys, algorithm=algorithm)
    return query.resolve()


def release(data, sizes, rho):
    """At some ρ, whatever the data, OpenDP's shares round up past it, and nothing is released."""
    while True:
        try:
            return mechanism(sizes, rho * (1 - refusals[sizes, rho] * 1e-9))(data)
        except dp.OpenDPException as error:
            refusals[sizes, rho] += 1
            if "insufficient budget" not in str(error) or refusals[sizes, rho] > 10:
                raise


def run(rows, sizes, workload, rho, rng):
    synthetic = release(frame(rows.astype(np.int64)), tuple(map(int, sizes)), rho).synthesize()
    # OpenDP adds a category for no value to each column, and these tables have none.
    return np.array(
        synthetic.select(frame(rows).collect_schema().names()).drop_nulls().to_numpy(), int
    )
