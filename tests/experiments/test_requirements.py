"""A worker leaves alone what it cannot run as it was meant."""

import pytest

from dpcomp.algorithms.ranges.identity import Identity
from dpcomp.experiments import recovery, requirements
from dpcomp.experiments.models import Advice, Review
from dpcomp.experiments.progress import progress_of


def trials(experiment):
    return {row["algorithm"]: row["trials"] for row in progress_of(experiment).results}


def test_a_worker_of_another_version_leaves_the_work_to_others(
    submit, drain, api, dataset, built_ins, monkeypatch
):
    experiment = submit(epsilons=1)
    api.post("/api/v1/advice", {"dataset": dataset.pk, "columns": "age", "epsilon": "1"})
    built_ins("identity")
    with monkeypatch.context() as patch:
        patch.setattr(Identity, "version", 2)
        patch.setattr(requirements, "built_in_digests", requirements.built_in_digests.__wrapped__)
        drain()
    assert trials(experiment) == {"uniform": 5}
    assert (Advice.objects.get().status, Review.objects.get().status) == ("queued", "queued")
    Advice.objects.all().delete()
    Review.objects.all().delete()
    drain()
    assert trials(experiment) == {"identity": 5, "uniform": 5}


def test_work_for_a_version_that_is_gone_fails_with_that_reason(submit, drain, monkeypatch):
    experiment = submit(algorithms="identity", epsilons=1)
    monkeypatch.setattr(Identity, "version", 2)
    recovery.free_outdated()
    drain()
    (row,) = progress_of(experiment).results
    assert (row["trials"], "another version" in row["unranked"]) == (0, True)


@pytest.mark.slow
def test_each_queue_takes_only_its_own_work(submit, enter, drain, settings):
    experiment, review = submit(), enter().review
    settings.QUEUES = ["sandbox"]
    drain()
    review.refresh_from_db()
    assert (review.status, trials(experiment)) == ("ranked", {})
    later = enter(name="other").review
    settings.QUEUES = ["trials"]
    drain()
    later.refresh_from_db()
    assert (later.status, progress_of(experiment).status) == ("queued", "done")
