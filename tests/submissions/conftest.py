import pytest

from dpcomp.bench.programs.package import read_package
from dpcomp.experiments import contestants
from dpcomp.workers import review
from tests.programs.support import python


@pytest.fixture(autouse=True)
def brief_audits(monkeypatch):
    monkeypatch.setattr(review, "SUBMISSION_EFFORT", 1 / 16)


@pytest.fixture
def enter(sandbox, owner):
    def enter(content=None, name="mine", by=owner, draft=False):
        return contestants.enter(read_package(content or python()), name, by, draft=draft)[0]

    return enter


@pytest.fixture
def reviewed(enter, drain):
    def reviewed(*arguments, **options):
        contestant = enter(*arguments, **options)
        drain()
        return type(contestant).objects.get(pk=contestant.pk)

    return reviewed


@pytest.fixture
def built_ins(db, monkeypatch):
    """Queue the review of these built-ins alone."""

    def built_ins(*labels):
        known = contestants.built_in_entrants()
        with monkeypatch.context() as patch:
            patch.setattr(contestants, "built_in_entrants", lambda: {n: known[n] for n in labels})
            contestants.enter_built_ins()

    return built_ins
