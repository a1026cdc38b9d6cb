"""Loading what installed packages add. One that is broken must not take the rest with it."""

import functools
import logging
from collections.abc import Callable
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from dpcomp.errors import one_line
from dpcomp.released import TASK_COMMANDS

logger = logging.getLogger(__name__)

TASKS = "dpcomp.tasks"


def load_or_report(entry: EntryPoint, is_sound: Callable[[Any], bool]) -> Any:
    """None, after a warning, if it cannot be imported or `is_sound` refuses it."""
    try:
        if is_sound(loaded := entry.load()):
            return loaded
        fault = f"{entry.value} is not what the group takes under this name"
    except Exception as error:
        fault = f"{type(error).__name__}: {one_line(error)}"
    package = entry.dist.name if entry.dist else entry.module
    logger.warning("“%s” of %s is left out of %s. %s.", entry.name, package, entry.group, fault)
    return None


@functools.cache
def task_names() -> list[str]:
    """Without loading any. Tasks, the built-in ones too, are entry points."""
    names = entry_points(group=TASKS).names
    return [*(name for name in TASK_COMMANDS if name in names), *sorted(names - {*TASK_COMMANDS})]
