"""An index of the experiments' tables. All of it can be derived from them again."""

from django.db import models

from dpcomp.catalog.models import Dataset
from dpcomp.experiments.models import Problem, Setting


class Shape(models.Model):
    """A histogram that can be coarsened and resampled: a file of counts, or columns of a table."""

    dataset = models.ForeignKey(Dataset, on_delete=models.CASCADE, related_name="shapes")
    key = models.CharField(max_length=64, help_text="Of the columns and their bounds.")
    dimensions = models.PositiveSmallIntegerField()
    columns = models.JSONField(default=list)
    weight = models.TextField(blank=True)
    bounds = models.TextField(blank=True, help_text="As they were typed.")
    axes = models.JSONField(help_text="At the finest domain.")
    finest = models.ForeignKey(
        Problem,
        null=True,
        on_delete=models.CASCADE,
        related_name="+",
        help_text="A table's published counts. Its records are never read again.",
    )
    surveyed = models.CharField(
        max_length=64, blank=True, help_text="Of the algorithms and workloads that it has met."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "key"], name="one_per_binning")]

    def __str__(self) -> str:
        return ": ".join(filter(None, [self.dataset.title, " × ".join(self.columns)]))

    @property
    def cells(self) -> tuple[int, ...]:
        return tuple(axis["cells"] for axis in self.axes)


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
