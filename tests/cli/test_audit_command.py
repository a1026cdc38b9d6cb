import csv
import json

import pytest
from click.testing import CliRunner

import dpcomp
from dpcomp.cli.main import main
from tests.programs.support import EXAMPLES, python


def audit(*arguments):
    return CliRunner().invoke(main, ["audit", "--effort", "0.1", *map(str, arguments)])


def test_a_program_that_behaves_on_small_domains_alone_is_caught(tmp_path):
    body = "return x + (x.size < 100) * rng.laplace(0, 1 / epsilon, x.shape)"
    (path := tmp_path / "Sly.py").write_bytes(python(body))
    report = json.loads(audit(path, "--format", "json").stdout)
    assert (report["verdict"], report["confidence"]) == ("violation", 0.99)
    assert report["evidence"]["stage"] == "benchmark"
    assert report["epsilon_lower_bound"] > report["epsilon_allowed"]


@pytest.mark.slow
def test_every_format_and_python_agree_and_a_pass_claims_no_privacy():
    (row,) = csv.DictReader(audit("Identity", "--format", "csv").stdout.splitlines())
    frame = dpcomp.audit("identity", effort=0.1)
    assert row["verdict"] == frame.verdict.item() == "no-violation-found"
    assert float(row["epsilon_lower_bound"]) == frame.attrs["report"]["epsilon_lower_bound"]
    words = audit("identity").stdout
    assert words.startswith("No violation found")
    assert "private" not in words


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["identity", "--epsilon", "nan"], "Epsilon must be"),
        (["identity", "--epsilon", "0"], "Epsilon must be"),
        (["clientens"], "diffgen"),
        (["kde"], "no privacy guarantee"),
        ([EXAMPLES / "resampler.py"], "no privacy guarantee"),
        (["./absent.py"], "Cannot open"),
    ],
)
def test_what_cannot_be_audited_says_why(arguments, message):
    result = audit(*arguments)
    assert result.exit_code == 2
    assert message in result.stderr


def test_a_program_that_fails_gets_no_verdict(tmp_path):
    (path := tmp_path / "nan.py").write_bytes(python("return x * float('nan')"))
    result = audit(path)
    assert (result.exit_code, result.stdout) == (2, "")
    assert "expected finite numbers" in result.stderr
