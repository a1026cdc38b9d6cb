from datetime import timedelta

import pytest
from django.utils import timezone

from dpcomp.bench.programs.package import read_package
from dpcomp.contests import defining, entering, hosting
from dpcomp.contests.models import Contest
from dpcomp.workers.execute import follow_up, run_next
from tests.contests.support import HIDDEN, PUBLIC, definition, table


@pytest.fixture
def sealed(store):
    store(table(PUBLIC), "open.csv")
    return store(table(HIDDEN), "sealed.csv")


@pytest.fixture
def wards(sealed, owner):
    return defining.define(definition(), owner)[0]


@pytest.fixture
def contest(wards, owner, sandbox, brief_audits):
    closes = timezone.now() + timedelta(days=2)
    options = {"title": "Wards", "benchmark": "wards-v1", "closes": closes, "target": 10}
    return hosting.host(hosting.ContestOptions.parse(**options), owner)[0]


@pytest.fixture
def send(contest, outsider):
    def send(content, name="mine", by=outsider):
        return entering.enter(contest, read_package(content), name, by)[0]

    return send


@pytest.fixture
def settle(db):
    """Work until nothing is left. Following up may take a few steps to queue more."""

    def settle():
        idle = 0
        while idle < 5:
            follow_up()
            idle = 0 if run_next() else idle + 1

    return settle


@pytest.fixture
def close(contest):
    def close():
        Contest.objects.update(closes=timezone.now())
        contest.refresh_from_db()

    return close
