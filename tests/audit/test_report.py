import json

import numpy as np
import pytest
from scipy.stats import beta

from dpcomp.bench.audit import Report, runner
from dpcomp.bench.audit.binomial import lower_limit, upper_limit
from dpcomp.bench.setting import TrialError
from dpcomp.errors import InputError
from tests.audit.mechanisms import BROKEN, Mechanism, laplace
from tests.audit.support import audit

QUICK = 1 / 16


@pytest.mark.parametrize(("hits", "runs"), [(1, 150), (70, 150), (3, 40_000), (20_000, 40_000)])
def test_limits_are_clopper_and_pearsons(hits, runs):
    assert lower_limit(hits, runs, 0.001) == pytest.approx(beta.ppf(0.001, hits, runs - hits + 1))
    assert upper_limit(hits, runs, 0.001) == pytest.approx(beta.isf(0.001, hits + 1, runs - hits))


@pytest.mark.parametrize("run", [laplace, BROKEN["no noise"], BROKEN["uniform noise"]])
def test_a_report_survives_json_and_its_plot_shows_its_hits(run):
    report = audit(Mechanism(run=run), effort=QUICK)
    assert Report.from_json(json.loads(json.dumps(report.to_json(), allow_nan=False))) == report
    assert report.is_violation == (report.epsilon_lower_bound > report.epsilon_allowed)
    assert "private" not in report.sentence
    evidence, plot = report.evidence, report.evidence.plot
    first, second = (np.array(each["values"]) for each in evidence.inputs)
    assert np.abs(second - first).sum() == evidence.records_changed
    is_above = np.array(plot["edges"][:-1]) >= plot["threshold"]
    counts = np.array(plot["counts"])
    assert counts.sum(axis=1).tolist() == evidence.runs
    assert counts[:, is_above == (plot["side"] == "above")].sum(axis=1).tolist() == evidence.hits


@pytest.mark.slow
def test_the_seed_decides_the_report_and_the_clock_does_not(monkeypatch):
    mechanism = Mechanism(run=laplace)
    report = audit(mechanism, effort=QUICK)
    assert audit(mechanism, effort=QUICK, seed=1).evidence != report.evidence
    monkeypatch.setattr(runner, "_SECONDS_PER_CALL", 0)
    assert audit(mechanism, effort=QUICK) == report


def test_progress_rises_to_one_and_may_interrupt():
    shares = []
    audit(Mechanism(run=laplace), effort=QUICK, on_progress=shares.append)
    assert shares == sorted(shares)
    assert shares[-1] == 1
    with pytest.raises(ZeroDivisionError):
        audit(Mechanism(run=laplace), on_progress=lambda share: 1 / 0)


@pytest.mark.parametrize(
    ("run", "reason"),
    [
        (lambda x, e, rng: x + np.nan, "not finite"),
        (lambda x, e, rng: x[1:], "shape"),
        (lambda x, e, rng: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_a_failing_algorithm_is_a_trial_error(run, reason):
    with pytest.raises(TrialError, match=reason):
        audit(Mechanism(run=run))


@pytest.mark.parametrize("options", [{"epsilon": 0}, {"effort": np.nan}, {"seed": -1}])
def test_impossible_options_are_refused(options):
    with pytest.raises(InputError):
        audit(Mechanism(run=laplace), **options)
