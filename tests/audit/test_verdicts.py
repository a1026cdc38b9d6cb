import pytest

from dpcomp.algorithms import registry
from tests.audit import mechanisms, publishers
from tests.audit.mechanisms import Mechanism, laplace, standard_cases
from tests.audit.support import audit


@pytest.mark.slow
@pytest.mark.parametrize("fault", mechanisms.BROKEN)
def test_a_broken_mechanism_is_caught_on_small_domains(fault):
    assert audit(Mechanism(run=mechanisms.BROKEN[fault])).verdict == "violation"


@pytest.mark.slow
@pytest.mark.parametrize("fault", mechanisms.BROKEN_AT_SCALE)
def test_a_mechanism_that_cheats_only_at_scale_is_caught_there(fault):
    report = audit(Mechanism(run=mechanisms.BROKEN_AT_SCALE[fault]), cases=standard_cases())
    assert (report.verdict, report.evidence.stage) == ("violation", "benchmark")


@pytest.mark.slow
@pytest.mark.parametrize("name", mechanisms.CORRECT)
def test_a_correct_mechanism_is_not_accused(name):
    assert audit(Mechanism(run=mechanisms.CORRECT[name]), effort=0.25).has_passed


@pytest.mark.parametrize("epsilon", [0.01, 10])
def test_half_the_noise_is_caught_at_an_extreme_epsilon(epsilon):
    assert audit(Mechanism(run=mechanisms.BROKEN["half the noise"]), epsilon).is_violation
    assert not audit(Mechanism(run=laplace), epsilon, effort=0.25).is_violation


@pytest.mark.slow
def test_gaussian_noise_is_caught_with_more_effort():
    assert audit(Mechanism(run=mechanisms.gaussian), effort=4).is_violation


def test_a_public_count_excuses_the_true_total_but_not_less_noise():
    report = audit(Mechanism(run=mechanisms.rescaled, count_is_public=True), effort=0.25)
    assert (report.verdict, report.epsilon_allowed) == ("no-violation-found", 2)
    third = Mechanism(run=lambda x, e, rng: laplace(x, 3 * e, rng), count_is_public=True)
    assert audit(third, effort=0.25).is_violation


@pytest.mark.slow
@pytest.mark.parametrize("fault", publishers.BROKEN)
def test_a_broken_publisher_is_caught_on_tiny_tables(fault):
    assert audit(publishers.BROKEN[fault], effort=0.25).is_violation


@pytest.mark.slow
def test_a_publisher_that_cheats_only_at_scale_is_caught_there():
    cases = standard_cases("ensembles")
    report = audit(publishers.NOISE_ON_TINY_TABLES_ONLY, cases=cases, effort=0.25)
    assert (report.verdict, report.evidence.stage) == ("violation", "benchmark")


def test_the_true_phases_of_dpbenchs_efpa_are_caught_by_counting_outputs():
    assert audit(registry.resolve("ranges", "efpa-dpbench"), effort=0.25).evidence.is_violation


@pytest.mark.parametrize("name", ["dawa", "efpa", "sf"])
def test_tracing_catches_each_original_form_and_names_its_file(name):
    report = audit(registry.resolve("ranges", f"{name}-dpbench"), effort=0.02)
    assert (report.verdict, report.tracing.verdict) == ("violation", "violation")
    assert f"of {name}.py" in report.sentence


@pytest.mark.slow
@pytest.mark.parametrize("label", ["identity", "efpa", "hb", "ugrid", "ugrid:strict=true"])
def test_a_corrected_built_in_is_not_accused(label):
    assert not audit(registry.resolve("ranges", label), 0.1, effort=1 / 8).is_violation


@pytest.mark.slow
@pytest.mark.parametrize("name", ["diffgen", "grid"])
def test_a_built_in_publisher_is_not_accused(name):
    report = audit(registry.resolve("publishing", name), effort=1 / 8)
    assert report.has_passed
    assert 0.4 < report.tracing.largest_share <= 1 + 1e-9
