from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from dpcomp.catalog.models import Dataset
from dpcomp.experiments.models import Experiment

FORM = {"columns": "balance", "algorithms": "identity"}


def test_anyone_may_browse(client, dataset, submit):
    page = submit().get_absolute_url()
    for path in ("/", dataset.get_absolute_url(), page, f"{page}progress", f"{page}results.csv"):
        assert client.get(path).status_code == 200


def test_a_visitor_can_change_nothing(client, dataset, submit, people):
    submit()
    page = dataset.get_absolute_url()
    for path in ("/datasets/", f"{page}evaluate", f"{page}delete"):
        response = client.post(path, FORM | {"file": SimpleUploadedFile("p.csv", people)})
        assert response.url.startswith("/accounts/sign-in/")
    assert (Dataset.objects.count(), Experiment.objects.count()) == (1, 1)


def test_a_private_table_is_for_its_owner_alone(client, as_owner, as_outsider, dataset):
    page = dataset.get_absolute_url()
    assert "people.csv" in as_owner.get("/").text
    assert as_owner.get(page).status_code == 200
    for other in (client, as_outsider):
        assert "people.csv" not in other.get("/").text
        assert other.get(page).status_code == 404
    assert as_outsider.get(f"{page}histogram", FORM).status_code == 404
    assert as_outsider.post(f"{page}evaluate", FORM).status_code == 404


def test_only_the_owner_sees_the_records(client, as_owner, as_outsider, dataset, submit):
    submit()
    page = dataset.get_absolute_url()
    assert "person-0" in as_owner.get(page).text
    for other in (client, as_outsider):
        assert "person-" not in other.get(page).text
    assert as_outsider.get(f"{page}histogram", FORM).status_code == 403
    assert as_outsider.post(f"{page}evaluate", FORM).status_code == 403


def test_only_the_owner_deletes_and_only_by_a_form(owner, as_owner, as_outsider, dataset, submit):
    submit()
    path = f"{dataset.get_absolute_url()}delete"
    from_elsewhere = Client(enforce_csrf_checks=True)
    from_elsewhere.force_login(owner)
    assert from_elsewhere.post(path).status_code == 403
    assert as_outsider.post(path).status_code == 404
    assert as_owner.get(path).status_code == 200
    assert Dataset.objects.exists()
    as_owner.post(path)
    assert not Dataset.objects.exists()
