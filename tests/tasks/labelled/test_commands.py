import json

import pytest
from click.testing import CliRunner

from dpcomp.cli.main import main


def dpcomp(command):
    return CliRunner().invoke(main, command, catch_exceptions=False)


@pytest.mark.parametrize(
    ("command", "keys", "shown"),
    [
        (
            "classify glass --epsilons 1 --trials 2 --schemes clientens,curatorens,noens",
            "scheme epsilon specializations trials accuracy_mean accuracy_sd",
            "non-private",
        ),
        (
            "kde iris --sites 2 --trials 2",
            "sites learner trials phi_mean dapl membership_auc",
            "no differential privacy guarantee",
        ),
    ],
)
def test_results_have_the_promised_keys_and_a_readable_table(command, keys, shown):
    rows = json.loads(dpcomp(f"{command} --format json").stdout)
    assert len(rows) == 3
    assert all(row[key] is not None for row in rows for key in keys.split())
    assert shown in dpcomp(command).output


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "targets"),
    [
        ("ensembles --only ecoli --trials 20", 2),
        ("ensembles --only adult-marital,p1 --trials 3", 6),
        ("kde --only breast-cancer --trials 4", 4),
    ],
)
def test_a_part_of_each_paper_is_reproduced(arguments, targets):
    report = json.loads(dpcomp(f"reproduce {arguments} --jobs 1 --format json").stdout)
    assert [target["holds"] for target in report["targets"]] == [True] * targets, report


def test_a_missed_target_is_printed_and_fails_the_command(monkeypatch):
    monkeypatch.setattr("dpcomp.tasks.ensembles.study._EPSILON", 0.001)
    result = dpcomp("reproduce ensembles --only p1 --trials 1 --jobs 1")
    assert result.exit_code == 1
    assert "2 of 2 targets are missed" in result.stderr
    assert "0.994" in result.stdout


def test_a_table_that_is_not_bundled_needs_its_folder(tmp_path):
    assert "--from" in dpcomp("reproduce kde --only pima").stderr
    assert (
        "no pima.csv"
        in dpcomp(["reproduce", "kde", "--from", str(tmp_path), "--only", "pima"]).stderr
    )
