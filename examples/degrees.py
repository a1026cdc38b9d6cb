"""Noisy running counts of a graph's degrees, made to rise again.

An edge raises two degrees by one, and each lowers one running count by one. So the noise has
scale 2/ε.
"""

import numpy as np

MANIFEST = {"task": "graph", "problems": ["edge-degrees"]}


def run(edges, nodes, question, epsilon, rng):
    degrees = np.bincount(edges.ravel(), minlength=nodes)
    up_to = np.bincount(degrees, minlength=nodes).cumsum()
    noisy = up_to + rng.laplace(0, 2 / epsilon, nodes)
    return np.diff(np.sort(noisy).clip(0, nodes), prepend=0)
