"""What pages call the things that commands and results name briefly."""

from collections.abc import Iterable

from dpcomp.bench.resampling.learners import LEARNERS
from dpcomp.bench.results import Row
from dpcomp.dashboard.links import option_text
from dpcomp.wording import counted

_TITLES = {
    "ranges": "Range queries",
    "ensembles": "Private classification",
    "resampling": "KDE resampling",
    "clientens": "ClientEns",
    "curatorens": "CuratorEns",
    "noens": "NoEns",
    "diffgen": "DiffGen",
    "grid": "noisy grid",
    "svm": "linear SVM",
    "tree": "decision tree",
    "1-all": "1-All",
    "hamming": "Hamming",
    "gaussian": "Gaussian",
    "epanechnikov": "Epanechnikov",
    **LEARNERS,
}
_PHRASES = {
    "code": "{} code",
    "width": "width {}",
    "zeros": "share of zeros {}",
    "decoding": "{} decoding",
    "kernel": "{} kernel",
    "bandwidth": "bandwidth × {}",
}


def title_of(name: str) -> str:
    return _TITLES.get(name, name)


def value_text(value: str | float | None) -> str:
    return title_of(value) if isinstance(value, str) else option_text(value)


def option_words(row: Row, keys: Iterable[str]) -> str:
    """What a row has of these options, as in “decision tree, dense code”."""
    phrases = []
    for key in keys:
        if (key, row.get(key)) == ("width", 0):
            phrases.append("default width")
        elif key == "specializations" and row.get(key) is not None:
            phrases.append(counted(row[key], "specialisation"))
        elif row.get(key) not in (None, ""):
            phrases.append(_PHRASES.get(key, "{}").format(value_text(row[key])))
    return ", ".join(phrases)
