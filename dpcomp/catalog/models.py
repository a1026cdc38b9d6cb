from typing import Self

from django.contrib.auth.models import AnonymousUser, User
from django.db import models
from django.urls import reverse

from dpcomp.bundled.labelled import TableExample, table_examples
from dpcomp.jobs.sources import Data, open_content
from dpcomp.jobs.workloads import Ranges, read_ranges
from dpcomp.tables.histogram import Axis, Histogram


class DatasetQuerySet(models.QuerySet["Dataset"]):
    def visible_to(self, user: User | AnonymousUser) -> Self:
        own = models.Q(owner=user) if user.is_authenticated else models.Q(pk__in=[])
        return self.filter(models.Q(public=True) | own)


class Dataset(models.Model):
    title = models.CharField(max_length=255)
    source = models.CharField(max_length=255, help_text="The file's name, or the example's.")
    example = models.BooleanField(default=False)
    description = models.TextField(blank=True)
    credit = models.TextField(blank=True)
    owner = models.ForeignKey(User, null=True, on_delete=models.CASCADE, related_name="datasets")
    public = models.BooleanField(default=False, help_text="A draft until it is first evaluated.")
    summary = models.JSONField(help_text="How the file was read, as `dpcomp inspect` reports it.")
    axes = models.JSONField(default=list, help_text="Labels for a file of counts, if it has any.")
    created = models.DateTimeField(auto_now_add=True)

    objects = DatasetQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["source"], condition=models.Q(example=True), name="one_copy_of_an_example"
            )
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("dataset", args=[self.pk])

    @property
    def is_counts(self) -> bool:
        return "domain" in self.summary

    def is_open_to(self, user: User | AnonymousUser) -> bool:
        """Evaluating a table shows any column of it, so that is for its owner alone."""
        return user.is_authenticated and (self.is_counts or self.example or self.owner == user)

    @property
    def table_example(self) -> TableExample | None:
        return table_examples().get(self.source) if self.example else None

    def open(self) -> Data:
        if example := self.table_example:
            return example.table()
        data = open_content(bytes(self.file.content))
        if isinstance(data, Histogram) and self.axes:
            return Histogram(data.counts, tuple(Axis(**axis) for axis in self.axes))
        return data


class DatasetFile(models.Model):
    """The bytes as uploaded, in a table of their own so that listing datasets never loads them."""

    dataset = models.OneToOneField(
        Dataset, primary_key=True, on_delete=models.CASCADE, related_name="file"
    )
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"file of dataset {self.pk}"


class WorkloadFile(models.Model):
    name = models.CharField(max_length=255)
    owner = models.ForeignKey(User, on_delete=models.CASCADE, related_name="workloads")
    content = models.BinaryField()
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    def ranges(self) -> Ranges:
        return read_ranges(self.name, open_content(bytes(self.content)))
