"""The words that every task's advice shares."""

from collections.abc import Mapping
from typing import Any

from dpcomp.export import entry_name
from dpcomp.privacy.targets import Target
from dpcomp.wording import counted


def choice_words(candidate: Mapping[str, Any]) -> str:
    cap = candidate.get("cap")
    return entry_name(candidate) + (f" with a cap of {cap:,}" if cap else "")


def level_words(candidate: Mapping[str, Any]) -> str:
    """A pure algorithm needs no δ."""
    is_pure = candidate.get("guarantee", "pure") == "pure"
    return Target(0 if is_pure else candidate["privacy_delta"]).words(candidate["epsilon"])


def unit_sentence(candidate: Mapping[str, Any]) -> str:
    if cap := candidate.get("cap"):
        return (
            f"This protects each person, by keeping at most {counted(cap, 'row')} of theirs, "
            "chosen at random. The error includes the rows that this drops."
        )
    return "This protects each row."
