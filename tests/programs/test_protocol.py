"""What passes between the referee and a program, and each way to get it wrong."""

import json
from contextlib import closing

import numpy as np
import pytest

from dpcomp.algorithms.records import Attribute, Records
from dpcomp.bench import clock
from dpcomp.bench.programs.launchers import PlainProcess
from dpcomp.bench.programs.package import read_package
from dpcomp.bench.programs.program import Program
from dpcomp.bench.programs.submitted import as_algorithm
from dpcomp.bench.setting import LimitError, TrialError
from tests.programs.support import GREETING, estimates, python, shell, streams, zipped

RECORDS = Records(
    (Attribute(0, 10), Attribute(0, 2, ((0, 1, 2),))),
    2,
    np.array([[1.5, 9], [0, 1]]),
    np.array([1, 0]),
)


def _entrant(content, log):
    return closing(Program(read_package(content), PlainProcess(), log.append))


def _echo(task, reply):
    """Logs the request, and gives one reply."""
    manifest = f'protocol = 1\ntask = "{task}"\ncommand = "sh main.sh"\n[parameters]\nk = 2'
    script = f"{GREETING}echo \"request $request\"; echo '{json.dumps(reply)}'"
    return zipped({"dpcomp.toml": manifest, "main.sh": script})


def _request_in(log):
    request = json.loads("".join(log).removeprefix("request "))
    (seed,) = request.pop("seeds")
    assert 0 <= seed < 2**53
    return request


def test_the_range_messages_of_protocol_1():
    log = []
    (estimate,) = estimates(_echo("ranges", {"estimate": [1, 2.5]}), x=[[7], [0]], log=log)
    assert estimate.tolist() == [[1], [2.5]]
    assert '"x":[7,0]' in "".join(log)
    assert _request_in(log) == {
        "task": "ranges",
        "parameters": {"k": 2},
        "epsilon": 1.0,
        "shape": [2, 1],
        "x": [7, 0],
        "workload": {"lo": [[0, 0], [0, 0]], "hi": [[0, 0], [1, 0]]},
    }


def test_an_estimate_may_come_as_hexadecimal():
    reply = {"estimate": "000000000000f03f0000000000000440"}
    assert estimates(_echo("ranges", reply), x=[7, 0]).tolist() == [[1, 2.5]]


def test_the_classification_messages_of_protocol_1():
    log, reply = [], {"cuts": [[5], []], "counts": [[-3, 1.2], [0.6, 0]]}
    with _entrant(_echo("ensembles", reply), log) as program:
        (table,) = as_algorithm(program, {"k": "3"}).publish_each(RECORDS, 0.5, streams(1))
    assert [each.tolist() for each in table.cut.edges] == [[0, 5, 10], [0, 2]]
    assert table.counts.tolist() == [[0, 1], [1, 0]]
    assert _request_in(log) == {
        "task": "ensembles",
        "parameters": {"k": 3},
        "epsilon": 0.5,
        "attributes": [
            {"lo": 0, "hi": 10, "taxonomy": None},
            {"lo": 0, "hi": 2, "taxonomy": [[0, 1, 2]]},
        ],
        "classes": 2,
        "values": [[1.5, 0], [9, 1]],
        "labels": [1, 0],
    }


def test_the_resampling_messages_of_protocol_1():
    log, group = [], np.arange(6.0).reshape(3, 2)
    with _entrant(_echo("resampling", {"records": [[1, 2]]}), log) as program:
        sent = as_algorithm(program).resample(group, np.array([9.0, 8]), np.random.default_rng(0))
    assert sent.tolist() == [[1, 2]]
    asked = {"task": "resampling", "parameters": {"k": 2}, "group": group.tolist(), "spans": [9, 8]}
    assert _request_in(log) == asked


@pytest.mark.parametrize(
    ("cuts", "counts", "message"),
    [
        ([[]], [[0, 0]], "for each of the 2 attributes"),
        ([[10], []], [[0, 0]] * 2, "strictly between 0 and 10"),
        ([[4, 3], []], [[0, 0]] * 3, "to rise"),
        ([[5], [1]], [[0, 0]] * 2, r"counts of shape \(4, 2\)"),
        ([[5], []], [[0, 0], [0]], "equal rows"),
        ([np.linspace(1, 9, 200).tolist(), np.linspace(0.1, 1, 200).tolist()], [], "20,000 cells"),
    ],
)
def test_a_bad_table_says_what_was_expected(cuts, counts, message):
    content = _echo("ensembles", {"cuts": cuts, "counts": counts})
    with _entrant(content, []) as program, pytest.raises(TrialError, match=message):
        as_algorithm(program).publish_each(RECORDS, 1, streams(1))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (python("return x * float('nan')"), "expected finite numbers .* NaN"),
        (python("return x[1:]"), r"expected an estimate of shape \(3,\), not \(2,\)"),
        (python(arguments="x, epsilon, rng"), r"expected run\(x, workload, epsilon, rng\)"),
        (python("x += 1"), "returned None"),
        (python("return x + 1e300"), "one past 1e"),
        (python(top="import no_such_package"), "no_such_package.*line 1.*while starting"),
        (b"def main(): pass", "a function named run"),
        (python("import os; os.abort()"), "signal 6"),
        (shell("exit 3"), "ended with status 3 while starting"),
        (shell("./absent"), "command was not found"),
        (shell("echo '{\"estimate\": []}'"), "first message"),
        (shell(GREETING + "echo '{\"estimate\": [nan]}'"), "finite numbers.*nan"),
        (shell(GREETING + "echo '{\"estimate\": [1, 2]}'"), r"shape \(3,\), but got .*\(2,\)"),
        (shell(GREETING + 'echo \'{"estimate": [1, 2, "3"]}\''), "expected finite numbers"),
        (shell(GREETING + "echo '{\"result\": []}'"), "the key “estimate”"),
        (shell(GREETING + 'echo \'{"error": "no luck"}\''), "no luck, in trial 1"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_fault_says_what_was_expected(content, message):
    with pytest.raises(TrialError, match=message):
        estimates(content)


def test_an_error_in_the_third_trial_keeps_the_log_and_the_traceback():
    body = "calls.append(1); print('trial', len(calls)); return x / 1 if len(calls) < 3 else 1 / 0"
    log = []
    with pytest.raises(TrialError, match=r"ZeroDivisionError.*\(line 3 of main.py\), in trial 3"):
        estimates(python(body, top="calls = []"), trials=5, log=log)
    assert "".join(log).startswith('trial 1\ntrial 2\ntrial 3\n  File "main.py", line 3, in run')


def test_silence_is_stopped_with_the_limit_and_the_time_that_passed():
    log = []
    with pytest.raises(LimitError, match=r"stopped after \d+\.\d s \(the limit is 1 s\)"):
        estimates(shell("echo started; sleep 60"), PlainProcess(seconds=1), log=log)
    assert "".join(log) == "started\n"


@pytest.mark.parametrize("generator", ["rng", "np.random", "random"])
def test_a_trial_depends_on_its_seed_alone(generator):
    content = python(f"x += {generator}.random(); return x", top="import random, numpy as np")
    few, many = estimates(content, trials=2), estimates(content, trials=300)
    assert (few == many[:2]).all()
    assert len(np.unique(many[:, 0])) == 300
    assert ((many[:, 1] > 0) & (many[:, 1] < 1)).all()


def test_an_archive_may_hold_several_python_files():
    manifest = 'protocol = 1\ntask = "ranges"\npython = "src/mine.py"'
    mine = python("return x + STEP * workload.hi[:, 0]", top="from helper import STEP")
    content = zipped({"dpcomp.toml": manifest, "src/mine.py": mine, "src/helper.py": "STEP = 10"})
    assert estimates(content).tolist() == [[5, 10, 22]]


def test_a_large_request_passes_a_program_that_logs_before_it_reads():
    content = python("return x", top="print('.' * 500_000)")
    assert estimates(content, x=np.arange(200_000), trials=2)[1, -1] == 199_999


def test_trials_are_charged_what_the_program_spent():
    body = """
        until = time.process_time() + 0.3
        while time.process_time() < until: pass
        return x
    """
    before = clock.cpu_seconds()
    estimates(python(body, top="import time"))
    assert clock.cpu_seconds() - before >= 0.25
