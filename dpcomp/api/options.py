"""The options that a request may carry. Each is text, as on the command line."""

from collections import defaultdict
from typing import Any

from django.http import HttpRequest
from ninja import Schema

from dpcomp.api.shared import check_fields, text_schema
from dpcomp.bench.options import Option, Options
from dpcomp.bench.task import installed_tasks
from dpcomp.experiments.site_task import SiteTask, site_of
from dpcomp.planning.overrides import OVERRIDES
from dpcomp.planning.planner import options_of
from dpcomp.released import DEFAULT_TASK, TASK_WITH_A_TARGET, command_of, task_of

ReadingOptions: Any = text_schema(
    "ReadingOptions", {name: f"Reading a file: {each.meaning}" for name, each in OVERRIDES.items()}
)


def offered(kind: type[Options]) -> dict[str, Option]:
    return {name: each for name, each in kind.declared().items() if not each.is_local}


def _task_fields() -> dict[str, str]:
    """An option's help starts with the commands that take it."""
    helps: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for task in installed_tasks().values():
        for name, each in offered(options_of(task)).items():
            helps[name][each.described].append(command_of(task.name))
    commands = ", ".join(map(command_of, installed_tasks()))
    default = f"{command_of(TASK_WITH_A_TARGET)} with a target, or else {command_of(DEFAULT_TASK)}"
    return {"task": f"{commands}. Default: {default}."} | {
        name: " ".join(f"{', '.join(tasks)}: {text}" for text, tasks in texts.items())
        for name, texts in helps.items()
    }


TaskFields: Any = text_schema("TaskFields", _task_fields())


def read_task(request: HttpRequest, fields: Schema, *more: str) -> tuple[SiteTask, Options]:
    """`more` are the request's other fields."""
    given = fields.model_dump()
    unnamed = TASK_WITH_A_TARGET if given.get("target") else DEFAULT_TASK
    site = site_of(task_of(given["task"].strip().lower() or unnamed))
    own = list(offered(options_of(site.task)))
    # Swagger UI sends the fields of every task, with those of the others left blank.
    check_fields(request, ["task", "visibility", *own, *more], may_be_blank=given)
    return site, site.read_options({name: given[name] for name in own})
