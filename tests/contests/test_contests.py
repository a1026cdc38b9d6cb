"""Hosting, entering and judging. `tests/system/test_contest.py` walks one in a browser."""

from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from dpcomp.bench.task import get_task
from dpcomp.catalog.models import VISITOR, Contestant
from dpcomp.catalog.submissions import label_of, resolve_stored
from dpcomp.contests import entering
from dpcomp.contests.models import Contest, ContestEntry, Scoring
from dpcomp.contests.standings import _places, boards_for, own_entries
from dpcomp.errors import InputError, QuotaError
from dpcomp.experiments import queue, recovery
from dpcomp.experiments.blocking import delete_account
from dpcomp.experiments.models import Batch, Lease, Setting
from dpcomp.experiments.submit import delete_dataset
from dpcomp.planning.ranking import Placing
from dpcomp.workers.execute import follow_up, run_next
from tests.contests.support import HONEST, NOISY, ONLY_1D
from tests.programs.support import python, streams

pytestmark = pytest.mark.django_db


def variant(number):
    return HONEST + f"# {number}\n".encode()


def crash_the_next_batch():
    for _ in range(recovery.MAX_CRASHES):
        queue.claim()
        recovery.release(Lease.objects.all(), crashed=True)


def final(contest):
    contest.refresh_from_db()
    return boards_for(contest, VISITOR)["final"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"title": " "}, "Give a title"),
        ({"closes": "2020-01-01 12:00"}, "closing time"),
        ({"closes": ""}, "closing time"),
        ({"closes": "Friday"}, "Give a time such as"),
        ({"opens": "9999-12-31T23:59-05:00"}, "too far off"),
        ({"target": "-1"}, "above 0"),
        ({"entries_per_day": "0"}, "1 to 50"),
        ({"benchmark": "ranges-1d-v1"}, "that you have defined"),
    ],
)
def test_faulty_rules_are_refused_and_publish_nothing(wards, api, changes, message):
    rules = {"title": "W", "benchmark": "wards-v1", "closes": timezone.now() + timedelta(days=1)}
    assert message in api.post("/api/v1/contests", rules | changes).json()["detail"]
    wards.refresh_from_db()
    assert not wards.public


def test_hosting_twice_gives_one_contest_and_an_offset_counts(wards, api, sandbox):
    day = (timezone.now() + timedelta(days=3)).date()
    rules = {"title": "W", "benchmark": "wards-v1", "closes": f"{day} 14:00+02:00"}
    first, second = (api.post("/api/v1/contests", rules) for _ in "12")
    assert (first.status_code, second.status_code) == (201, 200)
    assert second.json()["closes"] == f"{day}T12:00:00Z"
    assert "seed" not in second.text
    assert "one contest only" in api.post("/api/v1/contests", rules | {"title": "X"}).text


def test_who_and_what_cannot_enter(contest, send, owner):
    with pytest.raises(InputError, match="your own contest"):
        send(HONEST, by=owner)
    with pytest.raises(InputError, match="kind of problem"):
        send(python(top="MANIFEST = {'dimensions': [2]}"))
    with pytest.raises(InputError, match="the contest for ranges"):
        send(python(top="MANIFEST = {'task': 'stream'}"))
    Contest.objects.update(opens=timezone.now() + timedelta(hours=1))
    with pytest.raises(InputError, match="opens at"):
        send(HONEST)
    assert not Contestant.objects.exists()


def test_the_daily_limit_spares_a_repeat_and_the_sites_own_failure(contest, send, outsider):
    Contest.objects.update(entries_per_day=1)
    assert send(variant(1)) == send(variant(1))
    with pytest.raises(QuotaError, match="enter again at"):
        send(variant(2))
    crash_the_next_batch()
    assert "cost no entry" in own_entries(contest, outsider)[0]["reason"]
    send(variant(2))
    with pytest.raises(QuotaError):
        send(variant(3))
    ContestEntry.objects.update(created=timezone.now() - timedelta(hours=25))
    send(variant(3))


@pytest.mark.slow
def test_the_close_waits_for_a_review_that_the_site_failed(contest, send, settle, close):
    send(HONEST)
    close()
    crash_the_next_batch()
    settle()
    assert final(contest) is None
    ContestEntry.objects.update(retry_at=timezone.now())
    settle()
    assert [row["rank"] for row in final(contest)] == [1]


def test_a_failed_entry_that_is_sent_again_late_delays_nothing(
    contest, send, settle, close, enter, outsider
):
    send(broken := python("raise ValueError", ONLY_1D))
    settle()
    close()
    assert enter(broken, by=outsider).review.is_live
    follow_up(), follow_up()
    assert final(contest) == []


def test_one_erratic_entry_does_not_tie_the_field():
    steady = [1.0, 1.1] * 5
    errors = [*([x * factor for x in steady] for factor in (1, 1.4, 2)), [*steady[1:], 100]]
    field = [Placing(cases=[{"errors": each}]) for each in errors]
    assert _places(get_task("ranges"), field) == [1, 2, 3, 3]


def test_an_entrys_code_is_private(contest, send, client, api):
    page = send(HONEST).contestant.get_absolute_url()
    for address in (page, f"{page}source", f"/api/v1{page}source"):
        assert {client.get(address).status_code, api.get(address).status_code} == {404}


def test_nothing_changes_after_the_close(contest, send, close, as_outsider):
    entry = send(HONEST)
    close()
    late = {"file": SimpleUploadedFile("late.py", variant(1))}
    assert "closed at" in as_outsider.post(f"/contests/{contest.pk}/entries", late).text
    with pytest.raises(InputError, match="closed at"):
        entering.pick(entry)
    assert Contestant.objects.count() == 1


@pytest.mark.slow
def test_picks_ties_crashes_and_what_the_result_outlives(
    contest, send, settle, close, sealed, outsider, django_user_model
):
    carol = django_user_model.objects.create(username="carol")
    entering.pick(send(HONEST, "picked"))
    send(variant(1), "later")
    send(HONEST, "same", by=carol)
    close()
    settle()
    undisturbed = final(contest)
    places = {(row["algorithm"], row["rank"], row["tied"]) for row in undisturbed}
    assert places == {("picked", 1, True), ("same", 1, True)}
    assert {x.name for x in Contestant.objects.filter(public=True)} == {"picked", "same"}
    assert not Setting.objects.filter(seed=contest.seed).exists()

    Contest.objects.update(result=None, has_finalists=False)
    ContestEntry.objects.update(has_passed=None)
    follow_up()
    crash_the_next_batch()
    follow_up()
    while run_next() and Batch.objects.filter(contest_entry__isnull=False, state="queued"):
        pass
    crash_the_next_batch()
    settle()
    assert final(contest) is None
    Scoring.objects.exclude(due=None).update(due=timezone.now())
    ContestEntry.objects.exclude(retry_at=None).update(retry_at=timezone.now())
    settle()
    assert final(contest) == undisturbed

    delete_dataset(sealed)
    assert final(contest) == undisturbed
    delete_account(carol)
    assert {row["algorithm"] for row in final(contest)} == {"picked", "A deleted entry"}


@pytest.mark.slow
def test_the_final_audit_catches_a_program_that_cheats_on_hidden_data(contest, send, settle, close):
    send(python(f"return x if x.shape == (4,) and 7000 <= x.min() < 7010 else {NOISY}", ONLY_1D))
    close()
    settle()
    assert [row["unranked"] for row in final(contest)] == ["It did not pass the final audit."]


def test_deleting_its_data_cancels_a_contest(contest, sealed, client):
    delete_dataset(sealed)
    follow_up()
    assert client.get(f"/api/v1/contests/{contest.pk}").json()["status"] == "cancelled"
    assert "was cancelled" in client.get(contest.get_absolute_url()).text


def test_a_program_cannot_carry_data_from_one_problem_to_another(enter, submit, store, db):
    remembering = enter(python("seen.append(x.sum()); return x * 0 + seen[0]", "seen = []"))
    totals = []
    for records in (7, 3):
        experiment = submit(store(b"age\n" + b"1\n" * records, f"{records}.csv"), epsilons="1")
        problem = experiment.entries.first().setting.runnable().problem
        algorithm = resolve_stored("ranges", label_of(remembering), experiment.problem_id)
        totals.append(problem.outputs(algorithm, 1.0, streams(1))[0].max())
    assert totals == [7, 3]
