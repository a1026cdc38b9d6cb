"""One name for each algorithm and choice of parameters, however an experiment spelt it."""

import functools

from dpcomp.algorithms import registry
from dpcomp.algorithms.base import Algorithm, ParameterValue
from dpcomp.errors import InputError
from dpcomp.spelling import number_text


@functools.lru_cache(maxsize=4096)
def short_label(task: str, label: str) -> str:
    """The name, and the parameters that change anything."""
    name, *pairs = label.split(":")
    if not (meant := _means(task, label)):
        return label
    for pair in list(pairs):
        fewer = [each for each in pairs if each != pair]
        if _means(task, ":".join([name, *fewer])) == meant:
            pairs = fewer
    given = registry.split_label(":".join([name, *pairs]))[1]
    values = {key: meant.parameters.get(key, text) for key, text in sorted(given.items())}
    return registry.join_label(meant.name, {key: value_text(x) for key, x in values.items()})


def _means(task: str, label: str) -> Algorithm | None:
    try:
        return registry.resolve(task, label)
    except InputError:
        return None


def value_text(value: ParameterValue) -> str:
    return number_text(value) if isinstance(value, float) else str(value).lower()
