"""An index of the experiments' tables. All of it can be derived from them again."""

from typing import Self

from django.db import models

from dpcomp.catalog.models import Dataset, Viewer, public_or_own
from dpcomp.experiments.models import Experiment, Problem, Setting


class ShapeQuerySet(models.QuerySet["Shape"]):
    def visible_to(self, viewer: Viewer) -> Self:
        """A file of counts is seen whole. Of a table, only what a visible experiment counted."""
        counted = Experiment.objects.visible_to(viewer).filter(cases__shape=models.OuterRef("pk"))
        return self.filter(
            public_or_own(viewer, "dataset__"), models.Q(key="") | models.Exists(counted)
        )


class Shape(models.Model):
    """A histogram that can be coarsened and resampled: a file of counts, or columns of a table."""

    dataset = models.ForeignKey(Dataset, on_delete=models.CASCADE, related_name="shapes")
    key = models.CharField(max_length=64, help_text="Of the columns and their bounds.")
    dimensions = models.PositiveSmallIntegerField()
    columns = models.JSONField(default=list)
    weight = models.TextField(blank=True)
    bounds = models.TextField(blank=True, help_text="As they were typed.")
    axes = models.JSONField(help_text="A table's cases may have other numbers of cells.")
    surveyed = models.CharField(
        max_length=64, blank=True, help_text="Of the algorithms and workloads that it has met."
    )

    objects = ShapeQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "key"], name="one_per_binning")]

    def __str__(self) -> str:
        return ": ".join(filter(None, [self.dataset.title, " × ".join(self.columns)]))

    @property
    def is_of_table(self) -> bool:
        return bool(self.key)


class Case(models.Model):
    """A shape at one domain and scale, with one workload."""

    shape = models.ForeignKey(Shape, on_delete=models.CASCADE, related_name="cases")
    problem = models.ForeignKey(Problem, on_delete=models.CASCADE, related_name="cases")
    domain = models.CharField(max_length=32)
    workload = models.CharField(max_length=255, help_text="A generator's label, or file-ID.")
    scale = models.BigIntegerField(null=True)
    records = models.BigIntegerField()
    sampling_error = models.FloatField()
    lower_bound = models.FloatField(null=True, help_text="At ε = 1.")
    declined = models.JSONField(default=list, help_text="The algorithms that do not take it.")
    experiments = models.ManyToManyField(
        Experiment, related_name="cases", help_text="Without those that only fill gaps."
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["shape", "problem", "workload"], name="one_per_problem")
        ]

    def __str__(self) -> str:
        return f"case {self.pk}"


class Summary(models.Model):
    """A setting's figures over all of its trials, whichever experiments asked for them."""

    setting = models.OneToOneField(
        Setting, primary_key=True, on_delete=models.CASCADE, related_name="summary"
    )
    revision = models.PositiveIntegerField(help_text="The setting's, when this was made.")
    trials = models.PositiveIntegerField()
    score = models.FloatField(null=True, help_text="The mean ranking score, if it can be ranked.")
    margin = models.FloatField(null=True)
    row = models.JSONField()

    class Meta:
        verbose_name_plural = "summaries"

    def __str__(self) -> str:
        return f"summary of setting {self.pk}"
