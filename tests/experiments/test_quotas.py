"""What one account may queue and store."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from dpcomp.catalog.models import Dataset
from dpcomp.catalog.quotas import stored_bytes
from dpcomp.errors import QuotaError
from dpcomp.experiments.control import cancel, retry
from dpcomp.experiments.models import Experiment


@pytest.mark.parametrize(("quota", "words"), [({"trials": 30}, "30 trials"), ({}, "4 hours")])
def test_queued_work_has_a_quota(submit, outsider, settings, monkeypatch, quota, words):
    settings.QUOTAS = settings.QUOTAS | quota
    first = submit()
    if not quota:
        first.owner.batches.update(seconds=3600)
    with pytest.raises(QuotaError, match=words):
        submit(seed=1)
    assert submit() == Experiment.objects.get()
    submit(by=outsider, seed=2)
    cancel(first)
    submit(seed=1)
    for again in (lambda: retry(first), submit):
        with pytest.raises(QuotaError, match=words):
            again()


def test_stored_bytes_have_a_quota_that_deleting_frees(api, owner, people, settings, submit):
    submit()
    used = stored_bytes(owner)
    assert len(people) + 20 * 430 < used < 2 * (len(people) + 20 * 430)
    settings.QUOTAS = settings.QUOTAS | {"gigabytes": (used + 100) / 1e9}

    def upload():
        small = {"columns": "age", "algorithms": "hb", "epsilons": "1", "trials": "1"}
        return api.post("/api/v1/datasets", small | {"file": SimpleUploadedFile("p.csv", people)})

    refused = upload()
    assert (refused.status_code, "Delete a dataset" in refused.json()["detail"]) == (429, True)
    api.delete(f"/api/v1/datasets/{Dataset.objects.get().pk}")
    assert upload().status_code == 201


def test_the_operator_has_none(submit, owner, settings):
    settings.QUOTAS, owner.is_staff = dict.fromkeys(settings.QUOTAS, 1e-9), True
    assert submit().entries.count() == 4
