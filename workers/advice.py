"""Answering a question to the adviser."""

from typing import Any

from dpcomp.bench.advice.trials import Runner
from dpcomp.errors import InputError
from dpcomp.experiments.models import Advice
from dpcomp.experiments.queue import Claim, Outcome
from dpcomp.experiments.site_task import site_of
from dpcomp.planning.advisers import adviser_of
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
        asked = site_of(advice.task_name).consultation_of(advice)
        found = adviser_of(advice.task_name).advise(asked, Runner(1, on_trials, turn.steps))
        ending: dict[str, Any] = {"status": Advice.Status.DONE, "answer": found}
    except InputError as error:
        ending = {"status": Advice.Status.FAILED, "reason": str(error)}
    return lambda: held.update(trials_done=trials, **ending)
