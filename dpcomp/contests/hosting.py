"""Starting a contest."""

import secrets
from datetime import UTC, datetime, timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from dpcomp.bench.options import Options, option
from dpcomp.bench.task import get_task
from dpcomp.catalog.quotas import take_turn
from dpcomp.contests.defining import publish
from dpcomp.contests.models import Contest, CustomBenchmark
from dpcomp.errors import InputError, refusing
from dpcomp.experiments.contestants import MAX_PER_DAY, check_sandbox

MAX_TITLE, MAX_DESCRIPTION, LONGEST = 200, 10_000, timedelta(days=366)


def _time(given: Any) -> datetime:
    with refusing(f"Give a time such as 2030-05-31 18:00, not “{given}”.", ValueError):
        time = datetime.fromisoformat(str(given).strip().upper().removesuffix("UTC").strip())
    with refusing(f"“{given}” is too far off.", OverflowError):
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


class ContestOptions(Options):
    title: str = option("", "What the list of contests calls it.")
    description: str = option("", "Plain text: the question, the data, and any rules or prizes.")
    benchmark: str = option("", "One of yours that has hidden cases.")
    target: float | None = option(
        None, "An error to stay within, as a geometric mean over the cases.", unset="none"
    )
    opens: datetime | None = option(
        None, "In UTC, unless it has an offset.", unset="now", parse=_time
    )
    closes: datetime | None = option(None, "In UTC, unless it has an offset.", parse=_time)
    entries_per_day: int = option(3, "For each entrant, in any 24 hours.")


@transaction.atomic
def host(options: ContestOptions, owner: User) -> tuple[Contest, bool]:
    """It publishes the benchmark's public cases. The same request finds it again, as not new."""
    take_turn(owner)
    benchmark, now = _benchmark(options.benchmark, owner), timezone.now()
    given = {name: getattr(options, name) for name in ("target", "closes", "entries_per_day")}
    given |= {"title": " ".join(options.title.split()), "description": options.description.strip()}
    _check(given, opens := max(options.opens or now, now))
    if known := Contest.objects.filter(benchmark=benchmark, **given).first():
        return known, False
    if hasattr(benchmark, "contest"):
        raise InputError("Hidden cases decide one contest only. Define a new one.", "benchmark")
    check_sandbox()
    publish(benchmark)
    seed = secrets.randbits(62)
    return owner.contests.create(benchmark=benchmark, opens=opens, seed=seed, **given), True


def _benchmark(name: str, owner: User) -> CustomBenchmark:
    own = {each.name: each for each in owner.benchmarks.all().visible_to(owner)}
    if not (found := own.get(name.strip().lower())):
        raise InputError("Choose a benchmark that you have defined.", "benchmark")
    if get_task(found.task).traded_against:
        raise InputError("This task has two scores, and so no single winner.", "benchmark")
    if not (hidden := found.cases.filter(is_hidden=True)).exists():
        raise InputError("A contest needs a benchmark that has hidden cases.", "benchmark")
    if hidden.filter(dataset__public=True).exists():
        raise InputError("You have published its hidden data. Define a new one.", "benchmark")
    return found


def _check(given: dict[str, Any], opens: datetime) -> None:
    title, closes, target = given["title"], given["closes"], given["target"]
    if not 1 <= len(title) <= MAX_TITLE or not title.isprintable():
        raise InputError(f"Give a title of 1 to {MAX_TITLE} printable characters.", "title")
    if len(given["description"]) > MAX_DESCRIPTION or "\0" in given["description"]:
        raise InputError(f"Give plain text of up to {MAX_DESCRIPTION:,} characters.", "description")
    if target is not None and target <= 0:
        raise InputError("Give a target above 0, or none.", "target")
    if not closes or not timedelta() < closes - opens <= LONGEST:
        raise InputError(
            f"Give a closing time within a year after the opening, at {opens:%Y-%m-%d %H:%M} UTC.",
            "closes",
        )
    if not 1 <= given["entries_per_day"] <= MAX_PER_DAY:
        raise InputError(f"Allow 1 to {MAX_PER_DAY} entries a day.", "entries_per_day")
