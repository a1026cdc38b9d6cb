"""OpenDP's discrete Laplace noise on each cell."""

import numpy as np
from opendp.domains import atom_domain, vector_domain
from opendp.measurements import make_laplace
from opendp.metrics import l1_distance
from opendp.mod import enable_features

MANIFEST = {"packages": ["opendp==0.16.0"], "seeded": False, "citation": "The OpenDP Library"}
enable_features("contrib")


def run(x, workload, epsilon, rng):
    noise = make_laplace(vector_domain(atom_domain(T="i64")), l1_distance(T="i64"), 1 / epsilon)
    return np.reshape(noise(x.ravel().astype(np.int64)), x.shape)
