import functools
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse
from django.utils import timezone

from dpcomp.bench.plan import Plan
from dpcomp.bench.task import Problem, get_task, installed_tasks
from dpcomp.catalog.models import Contestant, Dataset, Viewer, public_or_own
from dpcomp.experiments.models import Batch
from dpcomp.planning.benchmarks import Benchmark, BenchmarkCase, posed
from dpcomp.planning.common_options import SEED


class CustomBenchmarkQuerySet(models.QuerySet["CustomBenchmark"]):
    def visible_to(self, viewer: Viewer) -> Self:
        """Those of a task whose package was removed wait for it to return."""
        return self.filter(public_or_own(viewer), task__in=list(installed_tasks()))


class CustomBenchmark(models.Model):
    """It never changes, so its name stands for its cases."""

    name = models.CharField(max_length=64, unique=True)
    owner = models.ForeignKey(User, on_delete=models.CASCADE, related_name="benchmarks")
    task = models.CharField(max_length=64)
    definition = models.JSONField(help_text="As a benchmark's file has it.")
    facts = models.JSONField(help_text="Such as its title, its trials and its unit.")
    public = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)

    objects = CustomBenchmarkQuerySet.as_manager()

    class Meta:
        verbose_name = "benchmark"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("leaderboard", args=[self.name])

    def runnable(self, *, hidden: bool = False, seed: int = SEED) -> Benchmark:
        """Its public cases, or else its hidden ones."""
        rows = self.cases.filter(is_hidden=hidden).defer("problem").order_by("pk")
        cases = [
            _StoredCase(x.data, x.level, self.task, "", {}, x.epsilon, hidden, row=x, seed=seed)
            for x in rows
        ]
        return Benchmark(name=self.name, task=self.task, cases=cases, **self.facts)


class Case(models.Model):
    """It keeps its problem, so that reading its dataset anew changes nothing."""

    benchmark = models.ForeignKey(CustomBenchmark, on_delete=models.CASCADE, related_name="cases")
    dataset = models.ForeignKey(Dataset, on_delete=models.CASCADE, related_name="benchmark_cases")
    data = models.TextField(help_text="The first half of its title.")
    level = models.TextField(help_text="The second half.")
    problem = models.BinaryField()
    conditions = models.JSONField()
    epsilon = models.FloatField(null=True)
    is_hidden = models.BooleanField()

    def __str__(self) -> str:
        return f"case {self.pk}"


@dataclass(frozen=True, kw_only=True)
class _StoredCase(BenchmarkCase):
    row: Case
    seed: int

    def planned(self) -> tuple[Plan, Problem]:
        problem = _problem_of(self.row.pk, self.row.benchmark.created, self.task)
        plan = Plan(problem, {}, {}, [self.epsilon], 1, self.seed, [self.row.conditions])
        return plan, posed(plan)


@functools.lru_cache(maxsize=32)
def _problem_of(case: int, created: datetime, task: str) -> Problem:
    """The time tells apart cases that have had one number."""
    stored = Case.objects.values_list("problem", flat=True).get(pk=case)
    return get_task(task).problem_type.from_bytes(bytes(stored))


class Scoring(models.Model):
    """One contestant's trials on a benchmark's public cases, or on its hidden ones."""

    benchmark = models.ForeignKey(
        CustomBenchmark, on_delete=models.CASCADE, related_name="scorings"
    )
    contestant = models.ForeignKey(Contestant, on_delete=models.CASCADE, related_name="scorings")
    is_hidden = models.BooleanField(default=False)
    owner = models.ForeignKey(
        User, null=True, on_delete=models.SET_NULL, related_name="+", help_text="Who waits for it."
    )
    settings = models.JSONField(default=list, help_text="Each case's key, while it is queued.")
    due = models.DateTimeField(
        null=True, default=timezone.now, db_index=True, help_text="Empty once it has ended."
    )
    results = models.JSONField(default=list, help_text="One for each case.")
    failure = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["benchmark", "contestant", "is_hidden"], name="one_scoring_each"
            )
        ]

    def __str__(self) -> str:
        return f"scoring {self.pk}"


class ContestQuerySet(models.QuerySet["Contest"]):
    def visible(self) -> Self:
        """To anyone. Those of a task whose package was removed wait for it to return."""
        is_installed = models.Q(benchmark__task__in=list(installed_tasks()))
        return self.filter(is_installed | models.Q(benchmark=None))


class Contest(models.Model):
    title = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    host = models.ForeignKey(User, on_delete=models.CASCADE, related_name="contests")
    benchmark = models.OneToOneField(
        CustomBenchmark,
        null=True,
        on_delete=models.SET_NULL,
        related_name="contest",
        help_text="Deleting it cancels a contest that has no result yet.",
    )
    target = models.FloatField(null=True, help_text="The error that an entry should stay within.")
    opens = models.DateTimeField()
    closes = models.DateTimeField()
    entries_per_day = models.PositiveIntegerField()
    seed = models.BigIntegerField(help_text="Of the hidden trials. It is never shown.")
    has_finalists = models.BooleanField(default=False)
    result = models.JSONField(null=True, help_text="Both boards, as they were frozen.")

    objects = ContestQuerySet.as_manager()

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("contest", args=[self.pk])

    def timely_entries(self) -> "models.QuerySet[ContestEntry]":
        """Without any that failed, and that its entrant sent again as a submission too late."""
        late = models.Q(contestant__review__requests__gt=1)
        return self.entries.exclude(late, contestant__review__queued__gt=self.closes)

    @property
    def status(self) -> str:
        """Upcoming, open, judging, decided or cancelled."""
        if self.result is not None:
            return "decided"
        if not self.benchmark_id:
            return "cancelled"
        now = timezone.now()
        if self.has_finalists or now >= self.closes:
            return "judging"
        return "open" if now >= self.opens else "upcoming"


class ContestEntry(models.Model):
    contest = models.ForeignKey(Contest, on_delete=models.CASCADE, related_name="entries")
    contestant = models.ForeignKey(
        Contestant, on_delete=models.CASCADE, related_name="contest_entries"
    )
    created = models.DateTimeField(default=timezone.now)
    is_final = models.BooleanField(default=False, help_text="Its entrant's pick, or the default.")
    batch = models.OneToOneField(
        Batch,
        null=True,
        on_delete=models.SET_NULL,
        related_name="contest_entry",
        help_text="The work of its final audit.",
    )
    audit_seconds = models.FloatField(default=0)
    retry_at = models.DateTimeField(null=True, help_text="If the site failed to run its work.")
    has_passed = models.BooleanField(null=True, help_text="All that is kept of its final audit.")

    class Meta:
        verbose_name_plural = "contest entries"
        constraints = [
            models.UniqueConstraint(fields=["contest", "contestant"], name="one_entry_each")
        ]

    def __str__(self) -> str:
        return f"contest entry {self.pk}"
