"""Programs that name packages, or take no seed. OpenDP is installed beside DPComp."""

import importlib.metadata

import pytest

import dpcomp
from dpcomp.algorithms.registry import libraries
from dpcomp.bench.programs.package import open_package, read_package
from dpcomp.errors import InputError
from tests.programs.support import python

UNSEEDED = "return x + numpy.random.default_rng().laplace(0, 2 / epsilon, x.shape)"


@pytest.mark.parametrize("name", libraries())
def test_each_library_pins_its_packages(name):
    assert {"==" in each for each in open_package(name).manifest.packages} == {True}


def test_a_library_runs_by_its_name_and_says_its_version():
    if (version := importlib.metadata.version("opendp")) != "0.16.0":
        pytest.skip("Another version of OpenDP is installed, and tests download nothing.")
    results = dpcomp.run([900, 0, 50], algorithms="opendp-histogram,opendp-tree", epsilons=1)
    assert results.rmse_mean.between(0.5, 10).all()
    assert f"opendp-tree runs on opendp=={version}." in results.attrs["notes"]


@pytest.mark.parametrize("pin", ["numpy", "--index-url=x", "a==1 --pre", "./a==1", "a @ file:///a"])
def test_a_package_is_a_name_and_one_version(pin):
    with pytest.raises(InputError, match="packages"):
        read_package(python(top=f"MANIFEST = {{'packages': [{pin!r}]}}"))


@pytest.mark.django_db
def test_a_site_refuses_a_package_that_its_operator_does_not_offer(enter):
    with pytest.raises(InputError, match="does not offer torch"):
        enter(python(top="MANIFEST = {'packages': ['torch==2.0']}"))


@pytest.mark.slow
@pytest.mark.django_db
def test_a_program_that_takes_no_seed_is_ranked_only_if_it_says_so(reviewed, client):
    top = "import numpy\nMANIFEST = {'dimensions': [1], 'seeded': %s}"
    assert reviewed(python(UNSEEDED, top % True)).review.status == "failed"
    assert reviewed(python(UNSEEDED, top % False)).review.status == "ranked"
    assert "Not repeatable" in client.get("/leaderboards/ranges-1d-v1/").text
