"""`dpcomp datasets import`, with small stand-ins for the histograms that may not be shipped."""

import functools
import hashlib
import json
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from click.testing import CliRunner

from dpcomp.bundled import dpbench, examples
from dpcomp.catalog.models import Dataset
from dpcomp.cli.main import main

pytestmark = pytest.mark.django_db
STAND_INS = {"LINE": np.arange(16), "GRID": np.eye(4) * 3}
PUBLISHED = dpbench.published()


def dpcomp(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def datafiles(tmp_path, monkeypatch):
    folder, manifest = tmp_path / "checkout/dpcomp_core/datafiles", {}
    for name, counts in STAND_INS.items():
        path = f"{counts.ndim}D/{name}.npy"
        (folder / path).parent.mkdir(parents=True)
        np.save(folder / path, counts)
        digest = hashlib.sha256((folder / path).read_bytes()).hexdigest()
        manifest[name.lower()] = dpbench.Published(name, path, digest)
    monkeypatch.setattr(dpbench, "published", lambda: manifest)
    monkeypatch.setenv("DPCOMP_DATA_DIR", str(tmp_path / "data"))
    # The test's database is ready, and cannot be migrated inside its transaction.
    monkeypatch.setattr("dpcomp.cli.datasets.set_up", lambda migrate: None)
    return folder


@pytest.fixture
def repository(datafiles, monkeypatch):
    """A local server in GitHub's place."""
    handler = functools.partial(SimpleHTTPRequestHandler, directory=datafiles.parents[1])
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(dpbench, "_REPOSITORY", f"http://127.0.0.1:{server.server_port}")
        yield dpbench._REPOSITORY
        server.shutdown()


def test_downloaded_histograms_reach_the_command_line_and_the_site(repository, client):
    assert "datasets import dpbench" in dpcomp("run", "grid").stderr
    for mirror in ([], ["--from", f"{repository}/dpcomp_core/datafiles/"]):
        imported = dpcomp("datasets", "import", "dpbench", "--format=json", *mirror)
        assert json.loads(imported.stdout) == [
            {"name": "LINE", "domain": "16", "records": 120},
            {"name": "GRID", "domain": "4x4", "records": 12},
        ]
    assert "12 records in a domain of 4x4" in dpcomp("run", "grid", "--algorithms=identity").stderr
    grid = Dataset.objects.get(source="GRID")
    assert np.array_equal(grid.open().counts, STAND_INS["GRID"])
    assert grid.get_absolute_url() in client.get("/").text


@pytest.mark.parametrize("levels_up", range(3))
def test_a_folder_may_be_the_checkout_or_lie_within_it(datafiles, levels_up):
    folder = [datafiles, *datafiles.parents][levels_up]
    assert dpcomp("datasets", "import", "dpbench", "--from", folder).exit_code == 0
    assert Dataset.objects.count() == 2


@pytest.mark.parametrize("is_download", [True, False])
@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lambda path: np.save(path, np.eye(4)), "SHA-256"),
        (lambda path: path.unlink(), "Cannot get"),
    ],
    ids=["changed", "missing"],
)
def test_one_wrong_file_imports_nothing(repository, datafiles, is_download, harm, cause):
    harm(datafiles / "2D/GRID.npy")
    source = [] if is_download else ["--from", datafiles]
    refused = dpcomp("datasets", "import", "dpbench", *source)
    assert refused.exit_code == 2
    assert cause in refused.stderr
    assert "GRID.npy" in refused.stderr
    assert not Dataset.objects.exists()
    assert not dpbench.published()["line"].copy.exists()


def test_a_folder_without_histograms_is_named(datafiles, tmp_path):
    assert "no histograms in" in dpcomp("datasets", "import", "dpbench", "--from", tmp_path).stderr


def test_all_28_are_listed_and_none_hides_an_example():
    assert len({each.sha256 for each in PUBLISHED.values()}) == 28
    assert not PUBLISHED.keys() & examples().keys()
