"""A user's own program, beside the built-ins."""

import shutil

import numpy as np
import pytest

import dpcomp
from dpcomp.bench.programs.package import open_package
from dpcomp.errors import InputError
from dpcomp.planning.runs import RunContext
from dpcomp.planning.sources import open_source
from dpcomp.tasks.ranges.options import RangeOptions
from dpcomp.tasks.ranges.plan import plan_ranges
from tests.needs import needed
from tests.programs.support import EXAMPLES, estimates, python

COUNTS = [5, 0, 2, 9]


@pytest.fixture
def save(tmp_path):
    def save(content, name="Mine.py"):
        (tmp_path / name).write_bytes(content)
        return str(tmp_path / name)

    return save


def test_figures_follow_the_content_and_not_the_name_or_the_processes(save):
    def error(path, jobs):
        return dpcomp.run(COUNTS, algorithms=path, epsilons=1, jobs=jobs).rmse_mean.item()

    first = error(save(python(), "My First.py"), 1)
    assert error(save(python(), "other.py"), 2) == first
    assert error(save(python(top="# edited"), "other.py"), 1) != first


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_traceback_and_a_warning_name_the_users_own_file(save, capfd, jobs):
    content = python("x / 0; return random.missing", "import random")
    # The second is the same program, and under its own name it would hide a module.
    for name in ("My idea.py", "random.py"):
        rows = dpcomp.run(COUNTS, algorithms=save(content, name), epsilons=1, trials=5, jobs=jobs)
        assert f"(line 3 of {name})" in rows.unranked.item()
        if jobs == 1:
            log = capfd.readouterr().err
            assert f'File "{name}", line 3, in run\n    x / 0; return random.missing' in log
            assert f"{name}:3: RuntimeWarning" in log
            assert "main.py" not in log


def test_two_copies_of_a_file_run_once(save):
    copies = [save(python(), name) for name in ("one.py", "two.py")]
    assert dpcomp.run(COUNTS, algorithms=copies, epsilons=1).algorithm.tolist() == copies[:1]


def test_parameters_are_set_swept_and_checked(save):
    top = "MANIFEST = {'parameters': {'by': 1.0}, 'public': ['record count']}"
    path = save(python("return x + by", top, "x, workload, epsilon, rng, by"))
    rows = dpcomp.run(COUNTS, algorithms=[path, f"{path}:by=2+3"], workload="identity", epsilons=1)
    assert rows.rmse_mean.tolist() == [1, 2, 3]
    assert set(rows.public) == {"record count"}
    assert "dpcomp audit" in rows.attrs["notes"][-1]
    for label, message in [("step=2", "It declares by"), ("by=x", "a number"), ("by=inf", "large")]:
        with pytest.raises(InputError, match=message):
            dpcomp.run(COUNTS, algorithms=f"{path}:{label}")


def test_a_program_past_its_limit_is_stopped_once_and_the_others_finish(save, monkeypatch, capfd):
    monkeypatch.setenv("DPCOMP_TRIAL_SECONDS", "2")
    path = save(python("print('started'); time.sleep(60)", "import time"))
    rows = dpcomp.run(COUNTS, algorithms=[path, "identity"], epsilons=[1, 2], jobs=1)
    assert rows.trials.tolist() == [0, 0, 25, 25]
    assert "the limit is 2 s" in rows.unranked[0]
    assert capfd.readouterr().err.count("started") == 1


def test_a_program_declines_other_dimensions_and_other_tasks(save):
    path = save(python(top="MANIFEST = {'dimensions': [2]}"))
    rows = dpcomp.run(COUNTS, algorithms=[path, "identity"], epsilons=1)
    assert "does not take 1D data" in " ".join(rows.attrs["notes"])
    with pytest.raises(InputError, match="for the task ranges, not resampling"):
        dpcomp.kde("iris", resampler=path)


def test_a_plan_takes_no_path_unless_it_is_told_to(save):
    with pytest.raises(InputError, match="There is no algorithm"):
        plan_ranges(RangeOptions.parse(algorithms=save(python())), RunContext(open_source(COUNTS)))


@pytest.mark.parametrize(
    ("name", "tool", "variance"),
    # Two levels at half of epsilon each, less what the fit takes out of a block of 32.
    [("c", "cc", 2), ("javascript", "node", 8 * 32 / 33), ("dpbench_wrapper.py", "sh", 2)],
)
def test_an_example_has_the_noise_that_it_claims_in_the_sandbox(sandbox, name, tool, variance):
    needed(tool, shutil.which(tool, path="/usr/bin:/usr/local/bin:/bin"))
    content, x = open_package(str(EXAMPLES / name)).to_bytes(), np.arange(64)
    noise = 0.5 * (estimates(content, sandbox, x=x, trials=600, epsilon=0.5) - x)
    assert noise.mean() == pytest.approx(0, abs=0.05)
    assert noise.var() == pytest.approx(variance, rel=0.05)


def test_the_example_publisher_serves_every_scheme():
    path = f"{EXAMPLES / 'publisher.py'}:halved=4"
    rows = dpcomp.classify("iris", publisher=[path, "grid"], epsilons=100, trials=5)
    own = rows[rows.publisher.notna() & (rows.publisher != "grid")]
    assert own.scheme.tolist() == ["clientens", "curatorens", "noens"]
    assert set(own.cells) == {16}
    assert (own.accuracy_mean > 0.7).all()


def test_the_example_resampler_runs_beside_kde():
    path = str(EXAMPLES / "resampler.py")
    rows = dpcomp.kde("iris", resampler=["kde", path], sites=2, learners="nb", trials=5)
    assert rows.resampler.tolist() == ["kde", path]
    assert rows.dapl.isna().tolist() == [False, True]
    assert (rows.error_resampled < 0.15).all()
