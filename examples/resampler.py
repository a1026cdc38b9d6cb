"""Sends draws from a normal distribution with the group's means and spreads.

It has no differential privacy guarantee, and spends no epsilon.
"""

MANIFEST = {"task": "resampling"}


def run(group, spans, rng):
    spread = group.std(axis=0, ddof=1).clip(min=0.01 * spans)
    return rng.normal(group.mean(axis=0), spread, size=group.shape)
