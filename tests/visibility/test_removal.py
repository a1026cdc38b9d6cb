"""What a withdrawal, the operator or a new password takes away stays away."""

import pytest
from django.contrib.auth import get_user
from django.test import Client

from dpcomp.accounts.access import local_owner, sign_in_path
from dpcomp.bundled import examples
from dpcomp.catalog.models import Contestant, Dataset
from dpcomp.catalog.uploads import store_example
from dpcomp.experiments import queue
from dpcomp.experiments.models import Advice, Problem, Review, Setting
from tests.dashboard.support import parse, sent
from tests.programs.support import python

pytestmark = pytest.mark.django_db

YES = {"post": "yes"}


@pytest.fixture
def operator():
    client = Client()
    client.force_login(local_owner())
    return client


@pytest.fixture
def ranked(enter):
    """As if it had passed its review, which takes seconds."""

    def ranked(**options):
        contestant = enter(**options)
        Review.objects.filter(pk=contestant.pk).update(status=Review.Status.RANKED)
        return contestant

    return ranked


@pytest.fixture
def evaluate(api, dataset, drain):
    def evaluate(algorithms):
        options = {"columns": "age", "algorithms": algorithms, "epsilons": "1", "trials": "2"}
        made = api.post(f"/api/v1/datasets/{dataset.pk}/experiments", options)
        assert made.status_code == 201, made.text
        drain()
        return f"/api/v1/experiments/{made.json()['experiment']}"

    return evaluate


@pytest.mark.parametrize("draft", [True, False])
def test_a_new_version_starts_as_its_predecessor_is(enter, as_owner, draft):
    page = parse(as_owner.get(enter(draft=draft).get_absolute_url()))
    for address in (page.find("a", string="Submit a new version")["href"], "/submit/?name=MINE"):
        form = parse(as_owner.get(address)).select_one("main form")
        assert ("draft" in sent(form)) == draft


@pytest.mark.parametrize("action", ["delete_selected", "withdraw_selected", None])
def test_the_operators_delete_is_a_withdrawal(ranked, enter, evaluate, operator, action):
    first = ranked()
    evaluate(f"mine@{first.pk}")
    if action:
        chosen = {"action": action, "_selected_action": first.pk}
        operator.post("/admin/catalog/contestant/", chosen | YES)
    else:
        operator.post(f"/admin/catalog/contestant/{first.pk}/delete/", YES)
    assert (Contestant.objects.get().withdrawn, Setting.objects.count()) == (True, 0)
    assert enter(python("return x + 1")).version == 2


def test_the_operator_cannot_delete_what_comes_with_the_site(built_ins, operator):
    built_ins("identity")
    store_example(examples()["flight-delays"])
    for model in (Contestant, Dataset):
        listing, pk = f"/admin/catalog/{model.__name__.lower()}/", model.objects.get().pk
        assert operator.post(f"{listing}{pk}/delete/", YES).status_code == 403
        operator.post(listing, {"action": "delete_selected", "_selected_action": pk} | YES)
        assert model.objects.exists()
    assert not Contestant.objects.get().withdrawn


def test_blocking_an_account_stops_all_its_work(enter, submit, as_owner, owner, dataset, drain):
    running, _ = enter(), enter(name="second")
    claimed = queue.claim()
    submit()
    as_owner.post(
        f"/datasets/{dataset.pk}/evaluate", {"task": "advice", "columns": "Age", "epsilon": "1"}
    )
    owner.is_active = False
    owner.save()
    assert not queue.next_in()
    (batch,) = claimed.batches
    assert batch.review_id == running.pk
    queue.finish(claimed.lease, {batch.pk: lambda: Review.objects.update(status="ranked")})
    drain()
    for model, count in ((Review, 2), (Advice, 1)):
        ended = [("failed", "Its owner's account was blocked.")] * count
        assert list(model.objects.values_list("status", "reason")) == ended


def test_deleting_an_account_leaves_no_counts_or_results(ranked, evaluate, owner, operator):
    evaluate(f"identity,mine@{ranked().pk}")
    assert operator.post(f"/admin/auth/user/{owner.pk}/delete/", YES).status_code == 302
    assert [model.objects.count() for model in (Contestant, Dataset, Problem, Setting)] == [0] * 4


def test_a_sign_in_link_ends_with_the_password(operator, client):
    link = sign_in_path(local_owner())
    new = dict.fromkeys(["new_password1", "new_password2"], "plum harbour 41")
    operator.post("/accounts/password/", new)
    assert (client.get(link).status_code, get_user(client).is_anonymous) == (403, True)
    assert client.get(sign_in_path(local_owner())).url == "/"


@pytest.mark.parametrize("withdrawn", [0, 1])
def test_copies_of_a_program_share_results_and_outlive_each_other(
    ranked, evaluate, api, outsider, as_owner, as_outsider, withdrawn
):
    copies = [ranked(), ranked(by=outsider, name="copy")]
    labels = [f"{each.name}@{each.pk}" for each in copies]
    paths = [evaluate(f"identity,{label}") for label in reversed(labels)][::-1]
    address = {"algorithms": labels[1], "pick": labels[1], "scale": "own", "epsilon": "1"}
    explored = api.get("/api/v1/explorer", address).json()
    assert explored["view"]["pick"] == labels[0]
    assert labels[0] in {row["algorithm"] for row in explored["results"]}

    (as_owner, as_outsider)[withdrawn].post(f"/algorithms/{copies[withdrawn].pk}/withdraw")
    left = [[row["algorithm"] for row in api.get(path).json()["results"]] for path in paths]
    assert left[withdrawn] == ["identity"]
    assert left[1 - withdrawn] == ["identity", labels[1 - withdrawn]]
    assert Setting.objects.get(algorithm=labels[1 - withdrawn], review_cases=None).runnable()
