"""Feeds a Python program's `run` one step at a time. It is copied beside the host."""

from collections.abc import Iterator
from typing import Any, Self

from dpcomp.bench.programs.host import Message, numbers


class Counts:
    """Each trial has a copy. They share the counts that have arrived, and no others exist here."""

    def __init__(self, arrived: list[int]) -> None:
        self._arrived, self._taken = arrived, 0

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> int:
        if self._taken == len(self._arrived):
            raise LookupError("the next count has not arrived. Yield an answer for each step first")
        self._taken += 1
        return self._arrived[self._taken - 1]


def arguments(request: Message) -> Message:
    privacy: Message = {
        name: request[name] for name in ("epsilon", "delta", "rho") if name in request
    }
    counts = Counts(request.setdefault("arrived", [request["count"]]))
    return {"counts": counts, "steps": request["steps"], "window": request["window"], **privacy}


def reply(answers: Any, request: Message) -> Any:
    if not isinstance(answers, Iterator):
        raise TypeError("run must yield an answer for each count, and not return them")
    return answers


def take_turns(
    trials: list[Iterator[Any]], request: Message, later: Iterator[Message]
) -> Iterator[tuple[Message, bool]]:
    """Each step's reply, and whether it is the last."""
    for step in range(request["steps"]):
        if step:
            request["arrived"].append(next(later)["count"])
        if len(answers := list(map(next, trials))) < len(trials):
            raise LookupError("run ended before it had yielded an answer for each step")
        yield {"output": numbers(answers).ravel()}, step + 1 == request["steps"]
