"""The algorithms that may make a real release.

List one only if each of its steps measures whole counts, of which one row changes one by one, or
is a `pick_best`. The tests trace every listed algorithm on this path.
"""

from dpcomp.algorithms import registry
from dpcomp.algorithms.base import Algorithm
from dpcomp.errors import InputError

RANGES, MARGINALS = "ranges", "marginals"
LISTED = {
    RANGES: ("identity", "hb", "auto", "identity-gaussian", "hb-gaussian", "auto-gaussian"),
    MARGINALS: ("laplace", "gaussian", "independent", "mst", "aim"),
}
MAKE_ROWS = ("independent", "mst", "aim")

_SAME_ON_ONE_TABLE = {"laplace": "identity", "gaussian": "identity-gaussian"}
_TREES = ("h", "hb", "greedyh", "hdmm", "optimal", "privelet", "quadtree")
_FOR_TABLES = {"identity": "laplace", "laplace": "laplace", "privbayes": "mst"}


def nearest(task: str, label: str) -> str:
    """The listed algorithm that works most like this one."""
    name = label.partition(":")[0]
    family, _, noise = name.partition("-")
    is_gaussian = noise in ("gaussian", "analytic", "planner")
    if task == MARGINALS:
        return "gaussian" if is_gaussian else _FOR_TABLES.get(name, "aim")
    like = "identity" if family in ("identity", "partition") else "auto"
    return ("hb" if family in _TREES else like) + "-gaussian" * is_gaussian


def listed_algorithm(task: str, label: str) -> Algorithm:
    name, parameters = registry.split_label(label)
    name = _SAME_ON_ONE_TABLE.get(name, name) if task == RANGES else name
    if name not in LISTED[task]:
        subject = "a histogram" if task == RANGES else "tables or synthetic rows"
        raise InputError(
            f"“{name}” is not listed for a real release of {subject}. The nearest that is: "
            f"{nearest(task, name)}. The whole list is {', '.join(LISTED[task])}.",
            "algorithm",
        )
    return registry.installed(task)[name].from_text(parameters)
