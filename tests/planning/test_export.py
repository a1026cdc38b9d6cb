import csv
import io

import pytest

from dpcomp.export import csv_text, figure_text


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-A1", "@SUM(A1)", "\t=1"])
def test_formulas_stay_text_and_negative_numbers_stay_numbers(formula):
    text = csv_text([{"name": formula, "min": -1.5, "max": None, "note": 'a, "b"'}])
    assert list(csv.DictReader(io.StringIO(text))) == [
        {"name": f"'{formula}", "min": "-1.5", "max": "", "note": 'a, "b"'}
    ]


def test_figures_have_three_digits_or_all_whole_ones():
    values = [None, 0, 0.012345, 1, 99.96, -12345.6]
    assert [*map(figure_text, values)] == ["–", "0", "0.0123", "1.00", "100", "-12,346"]
