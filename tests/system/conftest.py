import secrets
import shutil
from contextlib import ExitStack, contextmanager

import pytest

from tests.needs import needed
from tests.system import browser, database, jobs, services
from tests.system.deployment import Deployment


@pytest.fixture(scope="session")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("table") / "people.csv.gz"
    jobs.people().to_csv(path, index=False)
    return path


@pytest.fixture(scope="session")
def postgres():
    with services.postgres(needed("PostgreSQL", services.find_initdb())) as variables:
        yield variables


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
                variables |= started.enter_context(services.redis(program, folder))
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
