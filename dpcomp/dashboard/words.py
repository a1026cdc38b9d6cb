"""What pages call the things that commands and results name briefly."""

from dpcomp.bench.resampling.learners import LEARNERS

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


def title_of(name: str) -> str:
    return _TITLES.get(name, name)
