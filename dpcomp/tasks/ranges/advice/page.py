"""What an answer's page says and draws."""

import functools
from typing import Any

from dpcomp.bench.setting import TrialError
from dpcomp.dashboard.figures.counts import release_figures
from dpcomp.errors import InputError
from dpcomp.experiments.models import Advice
from dpcomp.export import entry_name
from dpcomp.planning.advice_words import level_words, unit_sentence
from dpcomp.tables.histogram import Axis
from dpcomp.tasks.ranges.advice import message
from dpcomp.tasks.ranges.advice.question import Question
from dpcomp.tasks.ranges.advice.stored import release_of
from dpcomp.tasks.ranges.workload_files import with_workload_path


def advice_context(advice: Advice) -> dict[str, Any]:
    options = with_workload_path(advice.options, advice.job.get("workload_file"))
    return {"options": options} | (_picture(advice, advice.key) if advice.answer else {})


def advice_message(advice: Advice) -> str:
    assert advice.answer
    return message.message_of(advice.answer, Question(**advice.job["question"]))


@functools.lru_cache(maxsize=8)
def _picture(advice: Advice, key: str) -> dict[str, Any]:
    """`key` is of the question, so a number that is used again cannot bring back another's."""
    assert advice.answer
    best = advice.answer["candidates"][0]
    question, accepted = Question(**advice.job["question"]), advice.answer["max_error"]
    context = {
        "best": best,
        "name": best["algorithm"].partition(":")[0],
        "level": level_words(best),
        "errors": message.error_clause(best, question),
        "post": message.post_sentence(best),
        "unit": unit_sentence(best),
        "gaussian": message.gaussian_sentence(advice.answer, question),
        "accepted": accepted and message.amount(accepted, question),
        "bound": message.amount(best.get("error_p95_bound", best["rmse_p95_bound"]), question),
    }
    try:
        truth, estimate = release_of(advice, best)
    except (InputError, TrialError):
        return context
    axes = [Axis(**axis) for axis in advice.axes]
    return context | {"figures": release_figures(axes, truth, estimate, entry_name(best), None)}
