from collections.abc import Mapping
from typing import Self

from django.contrib.auth.models import AnonymousUser, User
from django.db import models
from django.urls import reverse
from django.utils.text import slugify

from dpcomp.bench.programs.package import Package, read_package
from dpcomp.bench.task import installed_tasks
from dpcomp.bundled.table_examples import TableExample, table_examples
from dpcomp.catalog import open_tables
from dpcomp.planning.sources import Data, open_content
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.tables.histogram import Axis, Histogram

Viewer = User | AnonymousUser
VISITOR = AnonymousUser()


def public_or_own(viewer: Viewer, prefix: str = "") -> models.Q:
    """With a `prefix` such as `dataset__`, it is about that related row."""
    public = models.Q((f"{prefix}public", True))
    return public | models.Q((f"{prefix}owner", viewer)) if viewer.is_authenticated else public


class DatasetQuerySet(models.QuerySet["Dataset"]):
    def visible_to(self, viewer: Viewer) -> Self:
        return self.filter(public_or_own(viewer))


class Dataset(models.Model):
    title = models.CharField(max_length=255)
    source = models.CharField(max_length=255, help_text="The file's name, or the example's.")
    example = models.BooleanField(default=False)
    description = models.TextField(blank=True)
    credit = models.TextField(blank=True)
    owner = models.ForeignKey(User, null=True, on_delete=models.CASCADE, related_name="datasets")
    public = models.BooleanField(default=False, help_text="Its owner has published it.")
    public_by_default = models.BooleanField(
        db_default=False, help_text="The API published it, and so publishes what follows."
    )
    summary = models.JSONField(help_text="How the file was read, as `dpcomp inspect` reports it.")
    overrides = models.JSONField(
        db_default={}, default=dict, help_text="Of that reading, as they were typed."
    )
    axes = models.JSONField(default=list, help_text="Labels for a file of counts, if it has any.")
    created = models.DateTimeField(auto_now_add=True)

    objects = DatasetQuerySet.as_manager()
    unstored: bytes | None = None
    """An upload's bytes, until it is stored."""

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

    @property
    def column_names(self) -> list[str]:
        return [column["name"] for column in self.summary["columns"]]

    def is_open_to(self, viewer: Viewer) -> bool:
        """Evaluating a table shows any column of it, so that is for its owner alone."""
        return viewer.is_authenticated and self.is_downloadable_by(viewer)

    def is_downloadable_by(self, viewer: Viewer) -> bool:
        """Of a user's table, others get only the counts that its experiments published."""
        return self.is_counts or self.example or self.owner == viewer

    @property
    def table_example(self) -> TableExample | None:
        return table_examples().get(self.source) if self.example else None

    def content(self) -> bytes:
        """Not through `self.file`, which refers back here and so would outlive the request."""
        if self.unstored is not None:
            return self.unstored
        return bytes(DatasetFile.objects.values_list("content", flat=True).get(pk=self.pk))

    def open(self, overrides: Mapping[str, str] | None = None) -> Data:
        if example := self.table_example:
            return example.table()
        overrides = self.overrides if overrides is None else overrides
        # The time tells apart datasets that have had one number.
        key = self.pk, self.created, frozenset(overrides.items())
        if kept := open_tables.find(key):
            return kept
        data = open_content(content := self.content(), overrides)
        if isinstance(data, Histogram):
            axes = tuple(Axis(**axis) for axis in self.axes)
            return Histogram(data.counts, axes) if axes else data
        if self.pk:
            open_tables.keep(key, data, len(content) + 8 * self.summary["rows"] * len(data.names))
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


class SharedWorkload(models.Model):
    """A contributed workload: a generator for any domain, or a file for one domain."""

    name = models.CharField(max_length=255)
    owner = models.ForeignKey(User, on_delete=models.CASCADE, related_name="shared_workloads")
    generator = models.CharField(max_length=255, blank=True, help_text="As --workload takes it.")
    file = models.OneToOneField(
        WorkloadFile, null=True, on_delete=models.CASCADE, related_name="shared"
    )
    domain = models.CharField(max_length=32, blank=True, help_text="That of a file.")
    queries = models.PositiveIntegerField()
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    @property
    def key(self) -> str:
        return self.generator or f"file-{self.file_id}"


class ContestantQuerySet(models.QuerySet["Contestant"]):
    def visible_to(self, viewer: Viewer) -> Self:
        """Those of a task whose package was removed wait for it to return."""
        return self.filter(public_or_own(viewer), task__in=list(installed_tasks()))


class Contestant(models.Model):
    """An algorithm on the leaderboards: a built-in, or one unchanging version of a submission."""

    name = models.CharField(max_length=255)
    version = models.PositiveIntegerField(default=1, help_text="Counts a name's submissions.")
    owner = models.ForeignKey(
        User,
        null=True,
        on_delete=models.CASCADE,
        related_name="submissions",
        help_text="None for a built-in.",
    )
    digest = models.CharField(max_length=64, help_text="Identifies its content.")
    task = models.CharField(max_length=64)
    about = models.JSONField(help_text="What it declares, such as its summary and parameters.")
    licence = models.CharField(max_length=64, blank=True)
    public = models.BooleanField(default=True, help_text="A draft until it is published.")
    withdrawn = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)

    objects = ContestantQuerySet.as_manager()

    class Meta:
        verbose_name = "algorithm"
        constraints = [
            models.UniqueConstraint(fields=["owner", "name", "version"], name="one_per_version"),
            models.UniqueConstraint(
                fields=["name"], condition=models.Q(owner=None), name="one_copy_of_a_built_in"
            ),
        ]

    def __str__(self) -> str:
        return self.name if self.version == 1 else f"{self.name} v{self.version}"

    def get_absolute_url(self) -> str:
        if self.is_built_in:
            return reverse("built-in", args=[self.name])
        return reverse("algorithm", args=[self.pk])

    @property
    def guarantee(self) -> Guarantee:
        """Those that were entered before there was a choice claimed pure ε."""
        return Guarantee[self.about.get("guarantee", Guarantee.PURE_DP.name)]

    @property
    def kinds(self) -> list[int | str]:
        """The dimensions and the problems that it takes."""
        return [*self.about["dimensions"], *self.about.get("problems", ())]

    @property
    def is_built_in(self) -> bool:
        return self.owner_id is None

    def package(self) -> Package:
        return read_package(bytes(self.file.content), f"{slugify(self.name) or 'program'}.py")


class ProgramFile(models.Model):
    """A submission's code: a lone Python file, or a zip. Withdrawing deletes it."""

    contestant = models.OneToOneField(
        Contestant, primary_key=True, on_delete=models.CASCADE, related_name="file"
    )
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"code of algorithm {self.pk}"
