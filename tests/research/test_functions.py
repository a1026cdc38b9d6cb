"""Plain functions as algorithms, and benchmarks on one's own machine."""

import functools
import threading

import pytest

import dpcomp
from tests.programs.support import LAPLACE, python

COUNTS, FEW = [12, 0, 7, 31], {"epsilons": 1, "trials": 5}


def laplace(x, workload, epsilon, rng, shape="plain"):
    return x + rng.laplace(0, 1 / epsilon, x.shape) + 1000 * (shape != "plain")


def test_functions_run_beside_built_ins_under_their_names():
    given = [laplace, functools.partial(laplace, shape="far"), lambda x, *_: 0 * x, "identity"]
    errors = dpcomp.run(COUNTS, algorithms=given, **FEW).set_index("algorithm").rmse_mean
    assert list(errors.index) == ["laplace", "laplace(shape=far)", "lambda", "identity"]
    assert errors["laplace"] < 10 < errors["lambda"] < 1000 < errors["laplace(shape=far)"]


def test_a_function_is_audited_and_advised_on():
    def leaky(x, workload, epsilon, rng):
        return x + rng.laplace(0, 0.1 / epsilon, x.shape)

    assert dpcomp.audit(leaky, effort=0.05).verdict[0] == "violation"
    assert dpcomp.recommend(COUNTS, algorithms=laplace, max_error=5).algorithm[0] == "laplace"


def test_functions_serve_the_other_tasks():
    def counter(counts, steps, window, epsilon, rng):
        total = 0
        for count in counts:
            yield (total := total + count)

    def same(group, spans, rng):
        return group

    stream = dpcomp.stream(COUNTS, algorithms=[counter], **FEW)
    assert stream.rms_error.tolist() == [0]
    kde = dpcomp.kde("iris", resampler=same, sites=1, learners="nb", trials=2)
    assert kde.trials.tolist() == [2]


def test_a_function_that_cannot_travel_says_so():
    lock = threading.Lock()
    with pytest.raises(dpcomp.InputError, match="cannot be sent to another process"):
        dpcomp.run(COUNTS, algorithms=lambda x, *_: lock and x, **FEW)


def test_a_programs_parameter_may_be_text(tmp_path):
    manifest, arguments = "MANIFEST = {'parameters': {'mode': 'a'}}", "x, *_, mode"
    (file := tmp_path / "p.py").write_bytes(
        python("return x + (mode == 'Big')", manifest, arguments)
    )
    results = dpcomp.run(COUNTS, algorithms=f"{file}:mode=a+Big", **FEW)
    assert (results.rmse_mean > 0).tolist() == [False, True]


def test_an_edit_runs_only_the_edited_programs_trials_again(tmp_path):
    (benchmark := tmp_path / "b.toml").write_text(
        'name = "b-v1"\nepsilons = [1]\ntrials = 10\ndata = [{source = "adult-age"}]'
    )
    program = tmp_path / "mine.py"

    def run(body, **options):
        program.write_bytes(python(body))
        board = dpcomp.benchmark(benchmark, algorithms=[str(program), "hb"], **options)
        return int(board.attrs["notes"][0].split()[0]), board.regret.tolist()

    first, again, edited = run(LAPLACE), run(LAPLACE), run(f"{LAPLACE} + 9")
    assert [first[0], again[0], edited[0]] == [20, 0, 10]
    assert first[1] == again[1] != edited[1]
    assert run(LAPLACE, fresh=True) == first


@pytest.mark.slow
@pytest.mark.django_db
def test_a_standard_benchmark_gives_the_sites_figures(built_ins, drain, client):
    built_ins("identity", "h")
    drain()
    on_site = client.get("/api/v1/leaderboards/ranges-1d-v1").json()["entries"]
    local = dpcomp.benchmark("ranges-1d-v1", algorithms="identity,h")
    assert [(x["algorithm"], x["regret"], x["regret_low"]) for x in on_site] == list(
        zip(local.algorithm, local.regret, local.regret_low, strict=True)
    )


def test_an_edit_to_what_a_function_imports_counts_too(tmp_path, monkeypatch):
    def shifted(x, *_):
        import outer_helper

        return x + outer_helper.SHIFT

    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "outer_helper.py").write_text("from inner_helper import SHIFT")
    errors = []
    for shift in (1, 100):
        (tmp_path / "inner_helper.py").write_text(f"SHIFT = {shift}")
        errors.append(dpcomp.run([5], algorithms=shifted, **FEW).rmse_mean[0])
    assert errors == [1, 100]
