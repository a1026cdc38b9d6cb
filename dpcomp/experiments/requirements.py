"""What work needs of a worker, and what this one has. It claims nothing that it cannot run."""

import functools

from django.conf import settings

from dpcomp.algorithms import registry
from dpcomp.algorithms.base import Algorithm
from dpcomp.bench.task import content_key, installed_tasks
from dpcomp.catalog.submissions import is_submission
from dpcomp.planning.contestants import built_in_contestants, resolve_contestant

TRIALS, SANDBOX = "trials", "sandbox"
ANY_VERSION = ""


def need_of(label: str, algorithm: Algorithm) -> str:
    return SANDBOX if is_submission(label) else _edition(type(algorithm), algorithm.version)


@functools.cache
def _edition(algorithm: type[Algorithm], version: int) -> str:
    """Other defaults give other settings as surely as another version does."""
    return content_key(algorithm.name, version, algorithm().parameters)[:12]


def editions(*tasks: str) -> list[str]:
    """Of the algorithms that are installed here."""
    return [
        _edition(algorithm, algorithm.version)
        for task in tasks or installed_tasks()
        for algorithm in registry.installed(task).values()
    ]


def needs_of_installed() -> list[str]:
    checks = (need_of_review(digest) for digest in built_in_digests())
    return [ANY_VERSION, *editions(), *checks, *map(need_of_advice, installed_tasks())]


def needs_met() -> list[str]:
    trials = needs_of_installed() if TRIALS in settings.QUEUES else []
    return trials + [SANDBOX] * (SANDBOX in settings.QUEUES)


def need_of_review(built_in_digest: str) -> str:
    return built_in_digest[:12]


def need_of_advice(task: str) -> str:
    return content_key(editions(task))[:12]


def digest_of(label: str, algorithm: Algorithm) -> str:
    """Of a built-in, as a contestant."""
    return content_key(label, algorithm.version, algorithm.parameters)


@functools.cache
def built_in_digests() -> list[str]:
    labels = built_in_contestants().items()
    return [digest_of(label, resolve_contestant(task, label)) for label, task in labels]
