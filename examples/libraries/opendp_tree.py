"""OpenDP's tree of ranges, with the branching that it suggests, made consistent."""

import functools

import numpy as np
from opendp import transformations as t
from opendp.domains import atom_domain, vector_domain
from opendp.measurements import then_laplace
from opendp.metrics import l1_distance
from opendp.mod import enable_features

MANIFEST = {
    "packages": ["opendp==0.16.0"],
    "seeded": False,
    "dimensions": [1],
    "citation": "The OpenDP Library",
}
enable_features("contrib")


@functools.cache
def mechanism(cells, epsilon):
    counts = vector_domain(atom_domain(T="i64")), l1_distance(T="i64")
    branching = t.choose_branching_factor(max(cells, 2))
    tree = t.make_b_ary_tree(*counts, leaf_count=cells, branching_factor=branching)
    noisy = tree >> then_laplace(tree.map(1) / epsilon)
    return noisy >> t.make_consistent_b_ary_tree(branching, TIA="i64")


def run(x, workload, epsilon, rng):
    return np.array(mechanism(len(x), epsilon)(x.astype(np.int64)))[: len(x)]
