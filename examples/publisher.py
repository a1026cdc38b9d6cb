"""Halves the first few attributes, and adds Laplace noise to the class counts of every cell.

The Laplace mechanism is that of Dwork, McSherry, Nissim and Smith (TCC 2006). The cuts come from
the public bounds, so all of epsilon goes to the counts, of which one record changes one by 1.
"""

import numpy as np

MANIFEST = {"task": "ensembles", "parameters": {"halved": 6}}


def run(table, epsilon, rng, halved):
    cuts = [[] for _ in table.attributes]
    cells, size = np.zeros(len(table.labels), int), 1
    for index, attribute in enumerate(table.attributes[:halved]):
        if attribute.lo < (middle := (attribute.lo + attribute.hi) / 2):
            cuts[index] = [middle]
            cells, size = 2 * cells + (table.values[:, index] >= middle), 2 * size
    counts = np.zeros((size, table.classes))
    np.add.at(counts, (cells, table.labels), 1)
    return cuts, counts + rng.laplace(scale=1 / epsilon, size=counts.shape)
