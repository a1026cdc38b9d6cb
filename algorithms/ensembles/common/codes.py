"""Output codes: one row for each class and one column for each binary problem, of -1, 0 and 1."""

import itertools
import math

import numpy as np

from dpcomp.privacy.noise import Ints

RANDOM_CODES = ("dense", "sparse")
CODES = ("1-1", "1-all", "exhaustive", *RANDOM_CODES)
MAX_EXHAUSTIVE_CLASSES = 10
_CANDIDATES = 1000


def make_code(
    name: str, classes: int, width: int, zeros: float, coins: np.random.Generator
) -> Ints:
    """`width` and `zeros` are for random codes. No code depends on the records."""
    if name == "1-1":
        first, second = np.array(list(itertools.combinations(range(classes), 2))).T
        identity = np.eye(classes, dtype=np.int64)
        return identity[:, first] - identity[:, second]
    if name == "1-all":
        return _usable(2 * np.eye(classes, dtype=np.int64) - 1)
    if name == "exhaustive":
        return 1 - 2 * (np.arange(1, 2 ** (classes - 1)) >> np.arange(classes)[:, np.newaxis] & 1)
    zeros = zeros if name == "sparse" else 0
    return _random_code(classes, code_width(name, classes, width), zeros, coins)


def code_width(name: str, classes: int, asked: int = 0) -> int:
    """The number of columns. A random code's defaults are those of Allwein et al. (JMLR 2000)."""
    dense, sparse = 2 ** (classes - 1) - 1, (3**classes - 2 ** (classes + 1) + 1) // 2
    widths: dict[str, int] = {
        "1-1": math.comb(classes, 2),
        "1-all": min(classes, dense),
        "exhaustive": dense,
        "dense": min(asked or math.ceil(10 * math.log2(classes)), dense),
        "sparse": min(asked or math.ceil(15 * math.log2(classes)), sparse),
    }
    return widths[name]


def delta(code: Ints) -> int:
    """The most columns that any one class takes part in."""
    return int(np.count_nonzero(code, axis=1).max())


def _random_code(classes: int, width: int, zeros: float, coins: np.random.Generator) -> Ints:
    """Wider than `width` only where so few columns would leave two classes alike."""
    chances = [(1 - zeros) / 2, zeros, (1 - zeros) / 2]
    drawn = np.zeros((classes, 0), np.int64)
    while not (needed := _separating(drawn)):
        more = coins.choice([-1, 0, 1], (classes, _CANDIDATES + 20 * width), p=chances)
        drawn = _usable(np.hstack([drawn, more]))
    others = [column for column in range(min(width, drawn.shape[1])) if column not in needed]
    return drawn[:, [*needed, *others][: max(width, len(needed))]]


def _usable(code: Ints) -> Ints:
    """The columns that have both signs, without repeats or negations of earlier ones."""
    code = code[:, (code.max(axis=0) > 0) & (code.min(axis=0) < 0)]
    leading = code[(code != 0).argmax(axis=0), np.arange(code.shape[1])]
    _, firsts = np.unique((code * leading).astype(np.int8), axis=1, return_index=True)
    return code[:, np.sort(firsts)]


def _separating(code: Ints) -> list[int]:
    """The first columns that make all rows differ from each other and from zero, if any do."""
    groups, count, needed = np.zeros(len(code) + 1, np.int64), 1, []
    for index, column in enumerate(code.T):
        kinds, groups = np.unique(3 * groups + np.append(column, 0), return_inverse=True)
        if len(kinds) > count:
            count = len(kinds)
            needed.append(index)
        if count == len(groups):
            return needed
    return []
