"""The released manual's plug-in, unchanged. Never regenerate the record: see pins.py."""

from tests.released.pins import assert_holds, recorded
from tests.released.plugged import install, run_from_python
from tests.released.test_figures import numbers_in

OPTIONS = {"task": "mode", "columns": "age", "epsilons": [0.1, 1], "trials": 20, "seed": 7}


def plugin_figures(folder):
    install(folder)
    return numbers_in(run_from_python(folder, folder / "people.csv", OPTIONS))


def test_the_released_plugin_gives_the_released_figures(among_tables, tmp_path):
    assert_holds(recorded("figures")["plugin"], plugin_figures(tmp_path))
