import pytest

from dpcomp.algorithms.ranges.identity import Identity
from dpcomp.bench.setting import Setting as Runnable
from dpcomp.bundled import examples
from dpcomp.catalog.models import DatasetFile
from dpcomp.errors import InputError
from dpcomp.experiments import queue
from dpcomp.experiments.examples import evaluate_examples
from dpcomp.experiments.models import Batch, Experiment, Lease, Problem, Setting, load_problem
from dpcomp.experiments.progress import progress_of
from dpcomp.experiments.submit import delete_dataset


@pytest.fixture
def work(drain, monkeypatch):
    """Empty the queue, and say how many trials each algorithm ran."""
    run_batch, ran = Runnable.run_batch, {}

    def counted(self, sample, runs):
        ran[self.algorithm.name] = ran.get(self.algorithm.name, 0) + runs
        return run_batch(self, sample, runs)

    def work():
        ran.clear()
        drain()
        return dict(ran)

    monkeypatch.setattr(Runnable, "run_batch", counted)
    return work


def figures(experiment):
    return [row | {"cpu_seconds": None} for row in progress_of(experiment).results]


def test_the_same_request_finds_its_experiment(submit):
    assert submit() == submit() != submit(seed=1)


def test_another_order_reruns_nothing(submit, work):
    submit(algorithms="identity,uniform")
    assert work() == {"identity": 10, "uniform": 10}
    assert progress_of(submit(algorithms="uniform,identity")).status == "done"
    assert work() == {}


def test_a_new_version_reruns_only_that_algorithm(submit, work, client, monkeypatch):
    old = submit()
    work()
    before = figures(old)
    monkeypatch.setattr(Identity, "version", Identity.version + 1)
    new = submit()
    assert work() == {"identity": 10}
    assert figures(old) == before != figures(new)
    page = client.get(old.get_absolute_url(), {"algorithm": "identity", "epsilon": 1, "trial": 4})
    assert "another version of identity" in page.text


def test_ten_trials_raised_to_25_run_15(submit, work):
    submit(epsilons=1, trials=10)
    work()
    raised = submit(epsilons=1, trials=25)
    assert work() == {"identity": 15, "uniform": 15}
    assert progress_of(raised).trials_done == 50


@pytest.mark.parametrize("scale", [None, 1000])
def test_seven_trials_raised_to_25_keep_their_figures(submit, work, scale):
    first = submit(trials=7, scale=scale)
    work()
    before = figures(first)
    raised = submit(trials=25, scale=scale)
    assert (progress_of(first).status, figures(first)) == ("done", before)
    work()
    assert figures(first) == before
    assert [row["trials"] for row in figures(raised)] == [25] * 4


def test_random_workloads_of_two_seeds_share_nothing(submit):
    submit(workload="random:seed=1")
    submit(workload="random:seed=2")
    assert Setting.objects.count() == 8


def test_deleting_keeps_what_others_share_and_nothing_else(submit, store, dataset, outsider, work):
    submit()
    submit(columns="balance")
    copy = store(by=outsider)
    theirs = submit(on=copy, by=outsider, algorithms="identity")
    work()
    before = figures(theirs)
    delete_dataset(dataset)
    assert figures(theirs) == before
    assert [m.objects.count() for m in (DatasetFile, Problem, Setting, Batch)] == [1, 1, 2, 2]
    delete_dataset(copy)
    assert not any(m.objects.exists() for m in (DatasetFile, Experiment, Problem, Setting, Batch))


def test_a_worker_survives_the_deletion_of_what_it_claimed(submit, dataset, drain, monkeypatch):
    submit()
    claims = iter([queue.claim(), None])
    delete_dataset(dataset)
    load_problem.cache_clear()
    monkeypatch.setattr(queue, "claim", lambda *asked: next(claims))
    drain()
    assert not Lease.objects.exists()


def test_too_much_work_is_refused_before_anything_is_stored(submit, dataset, monkeypatch):
    with pytest.raises(InputError, match="120,000 trials in all"):
        submit(trials=30_000)
    monkeypatch.setattr(Identity, "seconds_per_trial", lambda self, workload: 3600)
    with pytest.raises(InputError, match=r"10\.0 hours"):
        submit()
    dataset.refresh_from_db()
    assert not (dataset.public or Problem.objects.exists())


def test_examples_are_queued_once_and_in_the_background(db, client, monkeypatch):
    two = {name: examples()[name] for name in ("adult-age", "us-airports")}
    monkeypatch.setattr("dpcomp.experiments.examples.examples", lambda: two)
    monkeypatch.setattr("dpcomp.tasks.ranges.plan.default_algorithms", lambda *_: ["identity"])
    evaluate_examples()
    queued = Batch.objects.count()
    evaluate_examples()
    assert Experiment.objects.count() == 2
    assert Batch.objects.filter(owner=None).count() == queued
    assert client.get("/").text.count("Waiting for a worker") == 2


def test_an_example_gets_its_headline_and_the_rest_once_it_is_opened(client, work, monkeypatch):
    one = {"adult-age": examples()["adult-age"]}
    monkeypatch.setattr("dpcomp.experiments.examples.examples", lambda: one)
    monkeypatch.setattr("dpcomp.tasks.ranges.plan.default_algorithms", lambda *_: ["identity"])
    evaluate_examples()
    assert work() == {"identity": 5}
    evaluate_examples()
    home = client.get("/")
    assert ("records so far" in home.text, home.context["is_live"]) == (True, False)
    assert "Runs when opened" in client.get("/experiments/").text
    assert work() == {}
    page = Experiment.objects.get().get_absolute_url()
    assert client.get(page).context["progress"].is_live
    assert work() == {"identity": 7 * 25 - 5}
    assert "so far" not in client.get("/").text
