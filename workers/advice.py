"""Answering a question to the adviser."""

from typing import Any

from dpcomp.errors import InputError
from dpcomp.experiments.models import Advice
from dpcomp.experiments.queue import Claim, Outcome
from dpcomp.experiments.site_task import site_of
from dpcomp.released import DEFAULT_TASK
from dpcomp.workers.turn import Turn

_TURN_SECONDS = 1


def answer(advice: Advice, claim: Claim) -> Outcome:
    turn, trials = Turn(claim, _TURN_SECONDS), advice.trials_done
    held = Advice.objects.filter(batch__in=turn.held)
    held.update(status=Advice.Status.RUNNING)

    def on_trials(more: int) -> None:
        nonlocal trials
        trials += more
        if turn.is_time_to_report():
            held.update(trials_done=trials)

    try:
        found = site_of(DEFAULT_TASK).advise(advice, turn.steps, on_trials)
        ending: dict[str, Any] = {"status": Advice.Status.DONE, "answer": found}
    except InputError as error:
        ending = {"status": Advice.Status.FAILED, "reason": str(error)}
    return lambda: held.update(trials_done=trials, **ending)
