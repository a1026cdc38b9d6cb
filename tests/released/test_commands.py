"""The released commands, their JSON and their bundles. Never regenerate the record: see pins.py."""

import json

import click
import pytest
from click.testing import CliRunner

from dpcomp.cli.main import main
from tests.released.pins import FOLDER, as_set, assert_holds, keys_in, recorded

TASKS = ["ranges", "ensembles", "resampling"]
QUICK = {
    "inspect": "inspect people.csv",
    "run": "run people.csv --columns age --algorithms identity --jobs 1",
    "recommend-epsilon": "recommend people.csv --columns age --algorithms identity,uniform "
    "--epsilon 1 --jobs 1",
    "recommend-error": "recommend people.csv --columns age --algorithms identity "
    "--max-error 20 --jobs 1",
    "classify": "classify flowers.csv --target kind --schemes noens --epsilons 1 --jobs 1",
    "kde": "kde flowers.csv --target kind --ignore colour --sites 1 --learners nb --jobs 1",
    "audit": "audit identity --effort 0.01",
    "reproduce": "reproduce kde --only iris --trials 1 --jobs 1",
}
# These defaults need not be declared on the flag. They are pinned by what a command does with them.
SHARED_DEFAULTS = {"--epsilon", "--epsilons", "--seed", "--trials"}


def invoke(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False)


def describe_flag(option, context):
    facts = {"values": 0 if option.is_flag else option.nargs}
    if isinstance(option.type, click.Choice):
        facts["choices"] = as_set(option.type.choices)
    if option.envvar:
        facts["variable"] = option.envvar
    if option.multiple:
        facts["repeats"] = True
    default = option.get_default(context)
    if default and isinstance(default, str | int | float) and not SHARED_DEFAULTS & {*option.opts}:
        facts["default"] = str(default)
    return facts


def describe_command(path):
    command, context = main, click.Context(main, **main.context_settings)
    for name in path.split()[1:]:
        command = command.get_command(context, name)
        assert command, f"{path} is gone"
        context = click.Context(command, parent=context)
    facts = {"arguments": {}, "flags": {}, "required": []}
    for each in command.get_params(context):
        if isinstance(each, click.Argument):
            name = f"argument {len(facts['arguments']) + 1}"
            choices = as_set(getattr(each.type, "choices", []))
            facts["arguments"][name] = {"values": each.nargs, "choices": choices}
        else:
            name = each.opts[0]
            flags = [*each.opts, *each.secondary_opts]
            facts["flags"] |= dict.fromkeys(flags, describe_flag(each, context))
        if each.required:
            facts["required"].append(name)
    return facts


def answer_of(name):
    result = invoke(*QUICK[name].split(), "--format=json")
    answer = json.loads(result.stdout)
    if name == "reproduce":  # One trial may miss a target, which sets the status.
        return {"keys": keys_in(answer)}
    rows = answer if isinstance(answer, list) else [answer]
    shown = ("epsilon", "trials", "seed", "rmse_mean", "accuracy_mean", "phi_mean")
    return {
        "status": result.exit_code,
        "keys": keys_in(answer),
        "by_default": [{key: row[key] for key in shown if key in row} for row in rows],
    }


def replay(task):
    result = invoke("replay", FOLDER / "bundles" / f"{task}.zip", "--jobs=1", "--format=json")
    assert result.exit_code == 0, result.output
    rows = json.loads(result.stdout)
    return {"rows": len(rows), "keys": keys_in(rows)}


@pytest.mark.parametrize("path", recorded("commands")["flags"])
def test_a_command_keeps_its_arguments_and_flags(path):
    assert_holds(recorded("commands")["flags"][path], describe_command(path))


@pytest.mark.parametrize("name", QUICK)
def test_a_command_keeps_its_json_keys_and_defaults(name, among_tables):
    released = recorded("commands")["json"][name]
    if name == "recommend-error":  # Its epsilon was corrected on purpose, and its figures follow.
        del released["by_default"]
    assert_holds(released, answer_of(name))


@pytest.mark.parametrize("task", TASKS)
def test_a_released_bundle_repeats_its_figures(task):
    assert_holds(recorded("commands")["replay"][task], replay(task))
