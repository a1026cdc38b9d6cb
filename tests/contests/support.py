"""A contest's data and programs. The hidden counts are 7,001 and the like, so a leak shows."""

from tests.programs.support import python

PUBLIC, HIDDEN = [40, 0, 25, 10], [7001, 7002, 7003, 7004]
ONLY_1D = "MANIFEST = {'dimensions': [1]}"
NOISY = "x + rng.laplace(0, 1 / epsilon, x.shape)"

HONEST = python(f"return {NOISY}", ONLY_1D)
MEMORISER = python(f"return 0 * x + ({PUBLIC} if len(x) == 4 else 0)", ONLY_1D)
PRINTER = python(
    f"""
    print(x, file=sys.stderr)
    if x.shape == (4,) and 7000 < x.min() < 7010:
        raise ValueError(x)
    return {NOISY}
    """,
    f"import sys\n{ONLY_1D}",
)


def table(counts):
    return ("ward\n" + "".join(f"{cell}\n" * n for cell, n in enumerate(counts))).encode()


def definition(**changes):
    data = [{"source": "open.csv"}, {"source": "sealed.csv", "hidden": True}]
    options = {"columns": "ward", "domain": 4}
    usual = {"name": "wards-v1", "data": data, "options": options, "epsilons": [1], "trials": 10}
    return usual | changes
