"""What goes with a deleted dataset, entry or scoring, and with a withdrawn submission."""

from typing import Any

from django.db.models.signals import post_save, pre_delete
from django.dispatch import receiver

from dpcomp.catalog.models import Contestant, Dataset
from dpcomp.contests.models import ContestEntry, CustomBenchmark, Scoring
from dpcomp.contests.scoring import discard_trials
from dpcomp.experiments.models import Batch


@receiver(pre_delete, sender=Dataset)
def _delete_its_benchmarks(instance: Dataset, **_: Any) -> None:
    CustomBenchmark.objects.filter(pk__in=instance.benchmark_cases.values("benchmark")).delete()


@receiver(pre_delete, sender=CustomBenchmark)
def _stop_its_audits(instance: CustomBenchmark, **_: Any) -> None:
    Batch.objects.filter(contest_entry__contest__benchmark=instance).delete()


@receiver(pre_delete, sender=ContestEntry)
def _stop_its_audit(instance: ContestEntry, **_: Any) -> None:
    Batch.objects.filter(pk=instance.batch_id or 0).delete()


@receiver(pre_delete, sender=Scoring)
def _stop_its_trials(instance: Scoring, **_: Any) -> None:
    discard_trials(instance)


@receiver(post_save, sender=Contestant)
def _forget_if_withdrawn(instance: Contestant, **_: Any) -> None:
    if instance.withdrawn:
        instance.scorings.all().delete()
        Batch.objects.filter(contest_entry__contestant=instance).delete()
