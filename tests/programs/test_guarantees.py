"""Programs that declare a δ or a ρ, and programs that draw their noise through DPComp."""

import pytest

import dpcomp
from tests.programs.support import EXAMPLES, python

ZCDP, TRACED = 'MANIFEST = {"guarantee": "zcdp"}', 'MANIFEST = {"traced": True}'
APPROXIMATE = 'import math\nMANIFEST = {"guarantee": "approximate"}'


@pytest.fixture
def saved(tmp_path):
    def saved(*parts, **more):
        (path := tmp_path / "mine.py").write_bytes(python(*parts, **more))
        return str(path)

    return saved


def row_of(path, **options):
    (row,) = dpcomp.run([5, 0], algorithms=path, workload="identity", **options).to_dict("records")
    return row


def test_a_request_carries_what_the_program_declared(saved):
    of_rho = saved("return x + rho", ZCDP, "x, workload, rho, rng")
    assert row_of(of_rho, rhos=0.3)["rmse_mean"] == pytest.approx(0.3)
    row = row_of(of_rho, epsilons=1, delta=1e-6)
    assert row["rmse_mean"] == pytest.approx(0.02435597036) == row["privacy_rho"]
    assert (row["guarantee"], row["unranked"]) == ("zcdp", None)
    assert "Give a δ" in row_of(of_rho, epsilons=1)["unranked"]
    of_delta = saved("return x + epsilon + delta", APPROXIMATE, "x, workload, epsilon, delta, rng")
    assert row_of(of_delta, epsilons=1, delta=0.25)["rmse_mean"] == 1.25
    assert "weaker than is asked for" in row_of(of_delta, rhos=1)["unranked"]


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ('{"guarantee": "gaussian"}', '"pure", "zcdp" or "approximate"'),
        ('{"delta": 1e-6}', 'if guarantee is "approximate"'),
        ('{"guarantee": "zcdp", "task": "ensembles"}', "takes no other guarantee"),
        ('{"traced": "yes"}', "true or false"),
    ],
)
def test_a_wrong_declaration_is_refused(saved, manifest, message):
    with pytest.raises(dpcomp.InputError, match=message):
        dpcomp.audit(saved(top=f"MANIFEST = {manifest}"))


@pytest.mark.slow
@pytest.mark.parametrize(("factor", "verdict"), [(1, "no-violation-found"), (0.5, "violation")])
def test_counting_outputs_tests_a_rho(saved, factor, verdict):
    body = f"return x + rng.normal(0, {factor} * (2 * rho) ** -0.5, x.shape)"
    report = dpcomp.audit(saved(body, ZCDP, "x, workload, rho, rng"))
    assert report.loc[0, ["verdict", "delta", "tracing"]].tolist() == [verdict, 1e-9, "not-tested"]


@pytest.mark.slow
@pytest.mark.parametrize(("times", "verdict"), [(1, "no-violation-found"), (6, "violation")])
def test_counting_outputs_allows_for_delta_and_no_more(saved, times, verdict):
    body = f"return x + rng.laplace(0, 1 / epsilon, x.shape) * (rng.random() > {times} * delta)"
    path = saved(body, APPROXIMATE, "x, workload, epsilon, delta, rng")
    assert dpcomp.audit(path, delta=0.05, effort=0.2)["verdict"][0] == verdict


@pytest.mark.slow
def test_the_traced_example_passes_both_audits():
    report = dpcomp.audit(EXAMPLES / "gaussian.py", effort=0.05).attrs["report"]
    assert (report["verdict"], report["tracing"]["verdict"]) == ("no-violation-found",) * 2
    assert report["tracing"]["largest_share"] == pytest.approx(1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "fault"),
    [
        (
            "return noise.measure(x, 0.99 / epsilon)",
            "1 is allowed. The costliest is at line 3 of mine.py",
        ),
        ("return noise.measure_gaussian(x, 50 / epsilon)", "Gaussian noise at line 3 of mine.py"),
        ("return noise.measure(x, 1 / epsilon) + 1e-4 * (x > 9)", "around the noise"),
        ("return 0 * x + noise.pick(9 * epsilon * x.ravel())", "is allowed"),
    ],
)
def test_tracing_names_a_fault_that_outputs_hide(saved, body, fault):
    report = dpcomp.audit(saved(body, TRACED, "x, workload, epsilon, noise"), effort=0.02)
    assert report["verdict"][0] == "violation"
    assert fault in report.attrs["report"]["tracing"]["fault"]
