import secrets
import shutil
from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import expect

from tests.needs import needed
from tests.system import browser, database, jobs, services
from tests.system.deployment import Deployment
from tests.system.processes import PATIENCE_SECONDS

expect.set_options(timeout=PATIENCE_SECONDS * 1000)


@pytest.fixture(scope="session")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("table") / "people.csv.gz"
    jobs.people().to_csv(path, index=False)
    return path


@pytest.fixture(scope="session")
def postgres():
    with services.postgres(needed("PostgreSQL", services.find_initdb())) as server:
        yield server.variables


@pytest.fixture(scope="session")
def deploy(request, tmp_path_factory):
    """Opens an empty deployment on the "embedded" or the "cluster" stack."""

    @contextmanager
    def deploy(stack, **variables):
        folder = tmp_path_factory.mktemp(stack)
        with ExitStack() as started:
            if stack == "cluster":
                program = needed("Redis", shutil.which("redis-server"))
                variables |= _new_database(Deployment(folder, request.getfixturevalue("postgres")))
                variables |= started.enter_context(services.redis(program, folder)).variables
            yield Deployment(folder, variables)

    return deploy


def _new_database(server):
    name = f"site_{secrets.token_hex(4)}"
    database.query(server, f"CREATE DATABASE {name}")
    address = server.variables["DATABASE_URL"].rpartition("/")[0]
    return server.variables | {"DATABASE_URL": f"{address}/{name}"}


# No wider than a module: while Playwright's event loop runs, Django's ORM refuses to.
@pytest.fixture(scope="module")
def chromium():
    with browser.launched(needed("Chromium", browser.find_chromium())) as launched:
        yield launched


@pytest.fixture
def complaints():
    """What the browser logged as errors. A test removes those that it expects."""
    logged = []
    yield logged
    assert logged == []


@pytest.fixture
def page(chromium, site, complaints):
    page, requested = browser.new_page(chromium), []
    page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on("request", lambda request: requested.append(request.url))
    yield page
    page.close()
    assert [url for url in requested if not url.startswith((f"{site.url}/", "data:"))] == []
