"""The example programs, for a researcher to start from."""

from pathlib import Path

from dpcomp.bench.task import installed_tasks


def starters() -> dict[str, str]:
    """A few words on each, by its name."""
    parts = (task.part("submissions") for task in installed_tasks().values())
    return {name: words for each in parts if each for name, words in each.starters.items()}


def starter_path(name: str) -> Path:
    return Path(__file__).with_name("programs") / name
