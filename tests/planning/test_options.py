import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dpcomp.errors import InputError
from dpcomp.planning.common_options import epsilons_text, parse_jobs
from dpcomp.planning.histogram_options import bounds_text
from dpcomp.tasks.ranges.options import RangeOptions

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)


@pytest.mark.parametrize(
    ("name", "text", "value", "parsed"),
    [
        ("bounds", "-5:1e2", (-5, 100), ((-5, 100),)),
        ("bounds", "−5:5, 0:1", np.array([[-5, 5], [0, 1]]), ((-5, 5), (0, 1))),
        ("bounds", ",0:1", [None, (0, 1)], (None, (0, 1))),
        ("domain", "512", np.int64(512), (512,)),
        ("domain", "64 X 32", (64, 32), (64, 32)),
        ("scale", "100,000", 1e5, 100_000),
        ("scale", "2.5e3", 2500, 2500),
        ("algorithms", "HB, identity,hb,", ["hb", "Identity"], ("hb", "identity")),
        ("epsilons", "1, 0.1,1", np.array([1, 0.1]), (0.1, 1)),
        ("epsilons", "1 0.1", {1, 0.1}, (0.1, 1)),
        ("epsilons", "0.5", np.array(0.5), (0.5,)),
        ("trials", " 7 ", 7, 7),
        ("seed", "9223372036854775807", 2**63 - 1, 2**63 - 1),
    ],
)
def test_text_and_values_mean_the_same(name, text, value, parsed):
    assert getattr(RangeOptions.parse(**{name: text}), name) == parsed
    assert getattr(RangeOptions.parse(**{name: value}), name) == parsed


@pytest.mark.parametrize("blank", [None, "", "  "])
def test_blank_options_take_their_defaults(blank):
    assert RangeOptions.parse(**dict.fromkeys(RangeOptions.declared(), blank)) == RangeOptions(
        trials=25, seed=0
    )


@pytest.mark.parametrize(
    ("name", "values", "cause"),
    [
        ("bounds", ["9:1", (9, 1)], "reversed"),
        ("bounds", ["3:3"], "equal"),
        ("bounds", ["0:inf", "0-9", "1:2:3", "0:1,000", 5, (0, math.nan)], "two finite numbers"),
        ("domain", ["0", "64x", "1.5", "-4", 2**20 + 1], "side of the domain"),
        ("scale", ["0", "1.000", 2.5, math.inf], "scale"),
        ("algorithms", [",", []], "algorithms"),
        ("epsilons", ["0", "-1", "nan", "inf", "low", 0, [0.1, None]], "Epsilon must be"),
        ("epsilons", [[], range(1, 66)], "epsilons"),
        ("trials", ["0", "many", True, 100_001], "trials"),
        ("seed", ["-1", 2**63], "seed"),
    ],
)
def test_a_refusal_names_its_field_and_cause(name, values, cause):
    for value in values:
        with pytest.raises(InputError, match=f"(?i){cause}") as refusal:
            RangeOptions.parse(**{name: value})
        assert refusal.value.field == name


def test_a_refused_number_of_jobs_names_its_field():
    with pytest.raises(InputError, match="jobs") as refusal:
        parse_jobs("0")
    assert refusal.value.field == "jobs"


@seeded
@given(st.text() | st.text("0123456789.,:xe+-−_ ٣²infa", max_size=24))
def test_any_text_gives_a_value_or_a_refusal(text):
    for name in RangeOptions.declared():
        try:
            RangeOptions.parse(**{name: text})
        except InputError as error:
            assert error.field == name


@seeded
@given(st.sets(st.floats(1e-9, 1e9), min_size=2, max_size=2))
def test_written_options_read_back_exactly(numbers):
    lo, hi = sorted(numbers)
    read = RangeOptions.parse(
        bounds=bounds_text([None, (-lo, hi)]), epsilons=epsilons_text([lo, hi])
    )
    assert (read.bounds, read.epsilons) == ((None, (-lo, hi)), (lo, hi))


def test_a_sweep_gives_every_combination_once():
    typed = "hb, AHP:rho=0.5 + 0.9:eta=1e+1+2, ahp:rho=0.5:eta=2, mwem:rounds=+5"
    assert RangeOptions.parse(algorithms=typed).algorithms == (
        "hb",
        *(f"ahp:rho={rho}:eta={eta}" for rho in ("0.5", "0.9") for eta in ("1e+1", "2")),
        "mwem:rounds=+5",
    )


def test_a_vast_sweep_is_refused_without_being_listed():
    with pytest.raises(InputError, match="sweep"):
        RangeOptions.parse(algorithms="ahp" + "".join(f":p{n}=1+2" for n in range(100)))
