"""Noise on each block of steps, and on each step of the block that is still open.

A record lies in one step and one block, and each gets half of epsilon.
"""

import math

MANIFEST = {"task": "stream"}


def run(counts, steps, window, epsilon, rng):
    length, totals = math.isqrt(steps), [0.0]
    block = 0
    for step, count in enumerate(counts, start=1):
        block += count
        if step % length:
            totals.append(totals[-1] + count + rng.laplace(0, 2 / epsilon))
        else:
            totals.append(totals[-length] + block + rng.laplace(0, 2 / epsilon))
            block = 0
        yield totals[-1] - totals[max(0, step - window)]
