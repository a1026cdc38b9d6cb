"""The work that nobody asked for: examples, the built-ins' reviews and the explorer's survey."""

import logging
import time
from collections.abc import Callable
from typing import NoReturn

from django.db import Error, connection

from dpcomp.bench.task import installed_tasks
from dpcomp.experiments.contestants import enter_built_ins
from dpcomp.experiments.examples import evaluate_examples, evaluate_table_examples
from dpcomp.experiments.recovery import free_outdated
from dpcomp.experiments.site_task import site_of

logger = logging.getLogger(__name__)

_PAUSE_SECONDS, _PAUSE_AFTER_A_FAULT_SECONDS = 5, 300


def queue_first_work() -> None:
    """What the home page and the leaderboards show. Finished work is not repeated."""
    free_outdated()
    evaluate_examples()
    enter_built_ins()


def keep_queueing(give_way: Callable[[], None] = lambda: None) -> NoReturn:
    has_tables = False
    while True:
        try:
            if not has_tables:
                evaluate_table_examples(give_way)
                has_tables = True
            for task in installed_tasks():
                site_of(task).queue_background_work(give_way)
        except (Error, OSError) as error:
            logger.warning("Background work waits for the database: %s", error)
        except Exception:
            logger.exception("Background work broke off, and will be tried again.")
            time.sleep(_PAUSE_AFTER_A_FAULT_SECONDS)
        connection.close()
        time.sleep(_PAUSE_SECONDS)
