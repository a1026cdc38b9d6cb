"""Each option is declared once, and every way in offers it."""

import inspect

import pytest

import dpcomp
from dpcomp.api.options import TaskFields
from dpcomp.bench.options import RESERVED
from dpcomp.bench.task import installed_tasks
from dpcomp.cli.main import main
from dpcomp.planning.overrides import OVERRIDES
from dpcomp.planning.planner import options_of
from dpcomp.released import command_of
from scripts.write_stub import STUB, stub_text
from tests.dashboard.support import parse

every_task = pytest.mark.parametrize("task", installed_tasks().values(), ids=installed_tasks())


def flags_of(task):
    return {each.name for each in main.get_command(None, command_of(task.name)).params}


@every_task
def test_every_way_in_offers_every_option(task, as_owner, dataset):
    options = set(options_of(task).declared())
    assert options <= set(inspect.signature(getattr(dpcomp, command_of(task.name))).parameters)
    assert options <= flags_of(task)
    # It names a program on the user's own machine.
    options -= {"resampler"}
    assert options <= set(TaskFields.model_fields)
    page = parse(as_owner.get(dataset.get_absolute_url(), {"task": task.name}))
    fields = {field["name"] for field in page.select("form.evaluation [name]")}
    others = {"csrfmiddlewaretoken", "task", "second_column", "variants", "workload_file"}
    assert options == fields - others


@every_task
def test_no_option_can_take_the_name_of_another_flag(task):
    others = flags_of(task) - options_of(task).declared().keys() - {"output_format"}
    assert others | OVERRIDES.keys() <= RESERVED


def test_editors_see_every_keyword():
    assert STUB.read_text("utf-8") == stub_text(), "Run make stub."
