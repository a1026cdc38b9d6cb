"""Fixtures for the Django apps. Only a test that asks for one touches the database."""

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client

from dpcomp.accounts.access import issue_token
from dpcomp.algorithms.ranges.identity import Identity
from dpcomp.bench.programs.package import read_package
from dpcomp.catalog.launching import site_launcher
from dpcomp.catalog.uploads import read_dataset, store_dataset
from dpcomp.errors import UnavailableError
from dpcomp.experiments import contestants
from dpcomp.experiments.publishing import publish
from dpcomp.experiments.reviews import wake_reviews
from dpcomp.experiments.submit import submit_run
from dpcomp.planning.runs import RunContext
from dpcomp.tasks.ranges.options import RangeOptions
from dpcomp.tasks.ranges.plan import plan_ranges
from dpcomp.workers.execute import run_next
from tests.needs import needed
from tests.programs.support import python


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """The longest files start first, so that no process is left with one at the end."""
    slow = {item.path for item in items if item.get_closest_marker("slow")}
    items.sort(key=lambda x: (x.path.parent.name != "system", x.path not in slow, x.path))


@pytest.fixture(autouse=True)
def _ids_start_at_one(request, django_db_blocker):
    """A test that commits uses ids up, and emptying the tables does not give them back."""
    yield
    marker = request.node.get_closest_marker("django_db")
    if marker and marker.kwargs.get("transaction"):
        with django_db_blocker.unblock(), connection.cursor() as cursor:
            cursor.execute("DELETE FROM sqlite_sequence")


@pytest.fixture(scope="session")
def people():
    """A small CSV, with two number columns and one of text."""
    rng = np.random.default_rng(0)
    records = enumerate(zip(rng.integers(18, 50, 200), rng.integers(-8, 8, 200), strict=True))
    lines = [f"{age},{balance},person-{number}\n" for number, (age, balance) in records]
    return "".join(["Age,balance,name\n", *lines]).encode()


@pytest.fixture(scope="session")
def flowers():
    """A small labelled CSV: three classes, two columns of numbers, a colour and a garden."""
    rng = np.random.default_rng(0)
    lines = [
        f"{3 * kind + rng.normal():.2f},{rng.normal():.2f},{rng.choice(['red', 'blue', 'pink'])},"
        f"{rng.choice(['north', 'south'])},{['rose', 'tulip', 'aster'][kind]}\n"
        for kind in np.arange(240) % 3
    ]
    return "".join(["height,width,colour,garden,kind\n", *lines]).encode()


@pytest.fixture
def owner(django_user_model):
    return django_user_model.objects.create(username="alice")


@pytest.fixture
def outsider(django_user_model):
    return django_user_model.objects.create(username="bob")


@pytest.fixture
def as_owner(owner):
    return _signed_in(owner)


@pytest.fixture
def as_outsider(outsider):
    return _signed_in(outsider)


@pytest.fixture
def api(owner):
    return Client(headers={"Authorization": f"Bearer {issue_token(owner, 'tests')}"})


def _signed_in(user):
    client = Client()
    client.force_login(user)
    return client


@pytest.fixture
def store(owner, people):
    def store(content=people, name="people.csv", by=owner):
        return store_dataset(read_dataset(SimpleUploadedFile(name, content), by))

    return store


@pytest.fixture
def dataset(store):
    return store()


@pytest.fixture
def submit(dataset, owner):
    """Queue a small experiment, and publish it. With `by=None` it is background work."""

    def submit(on=dataset, by=owner, public=True, **options):
        small = {"algorithms": "identity,uniform", "epsilons": "0.1,1", "trials": 5}
        columns = {} if on.is_counts else {"columns": "age"}
        run = plan_ranges(RangeOptions.parse(**small | columns | options), RunContext(on.open()))
        experiment = submit_run(run, on, by)
        if public:
            publish(on, [experiment])
        return experiment

    return submit


@pytest.fixture
def drain(db):
    def drain():
        while run_next():
            pass

    return drain


@pytest.fixture
def break_identity(monkeypatch):
    """Make `identity` raise, at one epsilon or at all."""
    release = Identity.release

    def break_identity(epsilon=None):
        def faulty(self, x, workload, budget, noise):
            if epsilon in (None, budget.epsilon):
                raise ArithmeticError("out of luck")
            return release(self, x, workload, budget, noise)

        monkeypatch.setattr(Identity, "release", faulty)

    return break_identity


@pytest.fixture(scope="session")
def sandbox():
    try:
        return site_launcher()
    except UnavailableError as error:
        return needed(f"A working bubblewrap ({error})", None)


@pytest.fixture
def brief_audits(settings):
    settings.AUDIT_EFFORT = 1 / 16


@pytest.fixture
def enter(sandbox, owner, brief_audits):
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
        known = contestants.built_in_contestants()
        with monkeypatch.context() as patch:
            patch.setattr(
                contestants, "built_in_contestants", lambda: {n: known[n] for n in labels}
            )
            contestants.enter_built_ins()
        wake_reviews()

    return built_ins
