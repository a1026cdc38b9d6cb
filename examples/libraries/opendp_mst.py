"""OpenDP's MST."""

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


def run(rows, sizes, workload, rho, rng):
    keys = {f"c{column}": list(range(size)) for column, size in enumerate(sizes)}
    context = dp.Context.compositor(
        data=pl.LazyFrame(dict(zip(keys, rows.T, strict=True))),
        privacy_unit=dp.unit_of(contributions=1),
        privacy_loss=dp.loss_of(rho=rho),
    )
    algorithm = dp.mbi.MST()
    query = context.query(rho=rho).select(*keys).contingency_table(keys=keys, algorithm=algorithm)
    # OpenDP adds a category for no value to each column, and these tables have none.
    return np.array(query.release().synthesize().select(*keys).drop_nulls().to_numpy(), int)
