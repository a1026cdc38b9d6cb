"""Tables and figures for print."""

from xml.etree import ElementTree

import pandas as pd
import pytest

import dpcomp
from dpcomp.export import figure_text
from tests.research.support import compile_tables

AWKWARD = r"\input{/etc/passwd} 50% of $x_1$ & #2 [é] ε ~^ Ж"
RUNS = {
    "ranges": lambda: dpcomp.run([3, 1, 4], algorithms="hb,identity", trials=5, rhos="0.1,1"),
    "ensembles": lambda: dpcomp.classify("iris", schemes="noens", epsilons=1, trials=5),
    "resampling": lambda: dpcomp.kde("iris", sites="1,2", learners="nb", trials=2),
    "marginals": lambda: dpcomp.marginals("iris", algorithms="gaussian", epsilons=1, trials=2),
    "graph": lambda: dpcomp.graph([[0, 1], [1, 2], [0, 2]], statistic="triangles", trials=5),
    "stream": lambda: dpcomp.stream([12, 0, 7, 31], trials=5),
    "board": lambda: dpcomp.benchmark("graph-node-edges-v1", algorithms="laplace"),
}


@pytest.mark.slow
def test_each_kind_of_result_is_a_table_that_compiles_and_a_figure(tmp_path):
    for name, run in RUNS.items():
        results = run().assign(algorithm=lambda frame: frame.algorithm + AWKWARD)
        assert "50\\%" in dpcomp.latex(results, tmp_path / f"{name}.tex")
        dpcomp.figure(results, file := tmp_path / f"{name}.svg")
        assert ElementTree.parse(file).getroot().tag.endswith("svg")
    dpcomp.latex(pd.DataFrame({AWKWARD: [1.5, None]}), tmp_path / "plain.tex")
    compile_tables(tmp_path, *RUNS, "plain")


def test_the_table_holds_the_figures_and_marks_the_best():
    results = dpcomp.run([0, 90], algorithms="identity,uniform", epsilons=1)
    best, worse = results.itertuples()
    table = dpcomp.latex(results)
    assert rf"identity & \textbf{{{figure_text(best.rmse_mean)} $\pm$" in table
    assert f"uniform & {figure_text(worse.rmse_mean)} " in table
    assert "uniform" not in dpcomp.latex(results[results.algorithm == "identity"])


@pytest.mark.django_db
def test_a_site_hands_out_an_experiment_for_print_at_any_time(submit, drain, client):
    address = f"/experiments/{submit().pk}/results"
    for _ in ("before its trials", "after them"):
        assert client.get(f"{address}.pdf").content.startswith(b"%PDF")
        drain()
    assert "identity" in client.get(f"{address}.tex").text
    assert client.get(f"{address}.png").status_code == 404


def test_a_reshaped_result_loses_no_row_and_no_name():
    first, second = (dpcomp.run(x, algorithms="uniform", epsilons=1) for x in ([0, 9], [0, 900]))
    both = pd.concat([first, second], ignore_index=True)
    assert dpcomp.latex(both).count("uniform") == 2
    for reshaped in (first.set_index("algorithm")[["rmse_mean"]], first.iloc[0], first.iloc[:, :4]):
        assert "uniform" in dpcomp.latex(reshaped)
