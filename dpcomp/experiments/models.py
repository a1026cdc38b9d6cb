import functools
from typing import Self

from django.contrib.auth.models import User
from django.db import models
from django.db.models.functions import Coalesce, Now
from django.urls import reverse

from dpcomp.bench import setting, task
from dpcomp.catalog.models import Contestant, Dataset, Viewer, public_or_own
from dpcomp.catalog.submissions import is_submission, resolve_stored
from dpcomp.errors import InputError
from dpcomp.planning.overrides import given_overrides
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.privacy.targets import Target
from dpcomp.released import DEFAULT_TASK

_PUBLIC_OVERRIDES = {
    *("encoding", "separator", "decimal", "dates", "types"),
    *("header_line", "first_data_line", "last_data_line"),
}
_NOTES_WITHHELD = "Further notes quote the file, so only its owner sees them."


class Problem(models.Model):
    """The data and questions of some settings, ready for a worker that has no other copy."""

    key = models.CharField(max_length=64, primary_key=True)
    task = models.CharField(max_length=64)
    samples = models.PositiveIntegerField(null=True, help_text="How many differ, if they repeat.")
    content = models.BinaryField()

    def __str__(self) -> str:
        return self.key


@functools.lru_cache(maxsize=8)
def load_problem(key: str) -> task.Problem:
    """The key hashes the content, so a cached problem cannot be stale."""
    stored = Problem.objects.get(key=key)
    return task.get_task(stored.task).problem_type.from_bytes(bytes(stored.content))


class Setting(models.Model):
    """Shared by all experiments that ask for it."""

    key = models.CharField(max_length=64, unique=True)
    problem = models.ForeignKey(Problem, on_delete=models.CASCADE, related_name="settings")
    algorithm = models.TextField(help_text="Its name and parameters.")
    conditions = models.JSONField(default=dict)
    epsilon = models.FloatField(null=True)
    target = models.JSONField(db_default={}, default=dict, help_text="Empty for pure ε.")
    seed = models.BigIntegerField()
    # What the algorithm claimed when it ran: results outlive its version and its installation.
    guarantee_name = models.CharField(max_length=32)
    public = models.JSONField()
    revision = models.PositiveIntegerField(db_default=0, help_text="Rises with each outcome.")

    def __str__(self) -> str:
        return f"{self.algorithm} at ε = {self.epsilon:g}" if self.epsilon else self.algorithm

    @property
    def guarantee(self) -> Guarantee:
        return Guarantee[self.guarantee_name]

    def runnable(self) -> setting.Setting:
        """The setting as the referee runs it, if the installed algorithm is the one it means."""
        try:
            problem = load_problem(self.problem_id)
            # The standard benchmarks' data is public, so one process may meet all of it.
            is_secret = is_submission(self.algorithm) and not self.review_cases.exists()
            algorithm = resolve_stored(
                problem.task_name, self.algorithm, self.problem_id * is_secret
            )
        except Problem.DoesNotExist:
            raise setting.TrialError("its dataset was deleted") from None
        except InputError as error:
            raise setting.TrialError(f"{self.algorithm} is not installed") from error
        runnable = setting.Setting(
            problem, algorithm, self.epsilon, self.seed, self.conditions, Target(**self.target)
        )
        if runnable.key != self.key:
            raise setting.TrialError(f"another version of {self.algorithm} is installed now")
        return runnable


class Pool(models.Model):
    """One supervisor's worker processes."""

    workers = models.PositiveIntegerField()
    queues = models.CharField(max_length=32, db_default="trials,sandbox")
    seen = models.DateTimeField()

    def __str__(self) -> str:
        return f"pool {self.pk}"


class Lease(models.Model):
    """A worker's hold on some work. Once it is gone, that worker's results are refused."""

    pool = models.ForeignKey(Pool, null=True, on_delete=models.SET_NULL, related_name="leases")
    expires = models.DateTimeField()
    lane = models.CharField(max_length=8, db_default="")
    process = models.PositiveIntegerField(db_default=0, help_text="The worker's id on its host.")

    def __str__(self) -> str:
        return f"lease {self.pk}"


class Usage(models.Model):
    """How much of the workers an account has had lately."""

    owner = models.OneToOneField(
        User, primary_key=True, on_delete=models.CASCADE, related_name="usage"
    )
    settled_at = models.FloatField(default=0, help_text="The Unix time at which that is forgotten.")

    def __str__(self) -> str:
        return f"usage of account {self.pk}"


class Batch(models.Model):
    """The queue's one kind of work.

    Most are the runs of a setting on one sample, and keep their scores. The others go in steps:
    a review's checks, the adviser's search, or a contest's final audit.
    """

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        DROPPED = "dropped", "Wanted only by cancelled experiments"
        DEFERRED = "deferred", "Background work that waits until someone looks for it"

    class Wave(models.IntegerChoices):
        """Breadth first: every figure gets its points, then their intervals, then precision."""

        FIRST = 0
        COMPANIONS_FIRST = 1
        EARLY = 2
        REST = 3
        # Of a huge experiment, which must not hold up its owner's small ones.
        BULK_FIRST = 4
        BULK_REST = 5

    setting = models.ForeignKey(
        Setting, null=True, on_delete=models.CASCADE, related_name="batches"
    )
    review = models.OneToOneField(
        "Review", null=True, on_delete=models.CASCADE, related_name="batch"
    )
    advice = models.OneToOneField(
        "Advice", null=True, on_delete=models.CASCADE, related_name="batch"
    )
    owner = models.ForeignKey(
        User,
        null=True,
        on_delete=models.SET_NULL,
        related_name="batches",
        db_index=False,
        help_text="Who waits for it. Without one, it is background work.",
    )
    sample = models.PositiveIntegerField()
    runs = models.PositiveSmallIntegerField(help_text="The most that any experiment wants.")

    state = models.CharField(max_length=8, choices=State, default=State.QUEUED)
    wave = models.PositiveSmallIntegerField(choices=Wave)
    needs = models.CharField(max_length=16, db_default="", help_text="Of the worker that runs it.")
    seconds = models.FloatField(help_text="A rough estimate of the cost.")
    lease = models.ForeignKey(Lease, null=True, on_delete=models.DO_NOTHING, related_name="batches")
    crashes = models.PositiveSmallIntegerField(default=0)

    scored = models.PositiveSmallIntegerField(default=0, help_text="The runs that `scores` holds.")
    scores = models.JSONField(default=dict, help_text="By name, one value for each run.")
    versions = models.TextField(blank=True)
    failure = models.TextField(blank=True)
    steps = models.BinaryField(db_default=b"", help_text="Those that are done, while more remain.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["setting", "sample"], name="one_per_sample")]
        indexes = [models.Index(fields=["state", "owner", "wave", "seconds", "id"], name="urgency")]

    def __str__(self) -> str:
        trials = self.setting and f"sample {self.sample} of {self.setting}"
        return str(trials or self.review or self.advice or "final audit of a contest entry")


class ExperimentQuerySet(models.QuerySet["Experiment"]):
    def visible_to(self, viewer: Viewer) -> Self:
        """Those of a task whose package was removed wait for it to return."""
        seen = self.filter(public_or_own(viewer), public_or_own(viewer, "dataset__"))
        return seen.filter(task__in=list(task.installed_tasks())).select_related("dataset")


class Experiment(models.Model):
    key = models.CharField(max_length=64, unique=True, help_text="The same request finds it again.")
    dataset = models.ForeignKey(Dataset, on_delete=models.CASCADE, related_name="experiments")
    owner = models.ForeignKey(User, null=True, on_delete=models.CASCADE, related_name="experiments")
    problem = models.ForeignKey(Problem, on_delete=models.PROTECT, related_name="experiments")
    task = models.CharField(max_length=64)
    lead = models.ForeignKey(
        "self",
        null=True,
        on_delete=models.CASCADE,
        related_name="companions",
        help_text="The experiment on whose page this one is a further figure.",
    )
    trials = models.PositiveIntegerField()
    target = models.JSONField(db_default={}, default=dict, help_text="Empty for pure ε.")
    options = models.JSONField(help_text="What was asked for, as the command line spells it.")
    details = models.JSONField(help_text="What the task's pages need, such as the axes.")
    headings = models.JSONField(default=dict, help_text="Names for numbered figures.")
    notes = models.JSONField()
    public_notes = models.JSONField(
        db_default=[], default=list, help_text="Those that quote nothing of the file."
    )
    public = models.BooleanField(
        db_default=False, help_text="Others see it, if they see its dataset."
    )
    explored = models.BooleanField(db_default=False, help_text="It fills gaps in the explorer.")
    cancelled = models.BooleanField(db_default=False)
    settling = models.BooleanField(
        db_default=False, db_index=True, help_text="Its contenders may still get further trials."
    )
    created = models.DateTimeField(auto_now_add=True)

    objects = ExperimentQuerySet.as_manager()

    def __str__(self) -> str:
        return f"experiment {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("experiment", args=[self.lead_id or self.pk])

    @property
    def overrides(self) -> dict[str, str]:
        """How its dataset was read at the time."""
        return dict(self.details.get("reading", {}))

    @property
    def privacy_target(self) -> Target:
        return Target(**self.target)

    @property
    def unit(self) -> str:
        """What its guarantee protects one of."""
        conditions = self.entries.values_list("conditions", flat=True).first() or {}
        return task.get_task(self.task).problem_type.unit(conditions)

    @property
    def subject(self) -> str:
        """The columns that it is about, and the task's own options that it changes."""
        if own := self.details.get("subject"):
            return str(own)
        columns = self.details.get("target") or ", ".join(self.details.get("columns", ()))
        return "; ".join([columns, *self.details.get("changed", ())])

    def named_companions(self) -> dict[str, "Experiment"]:
        """By what each one varies."""
        return {each.options["varies"]: each for each in self.companions.order_by("pk")}

    @property
    def family(self) -> "models.QuerySet[Experiment]":
        """The experiments that share its page: the lead and its companions."""
        lead = self.lead_id or self.pk
        return Experiment.objects.filter(models.Q(pk=lead) | models.Q(lead=lead))

    def notes_for(self, viewer: Viewer) -> list[str]:
        if self.dataset.is_downloadable_by(viewer):
            return list(self.notes)
        withheld = len(self.notes) > len(self.public_notes)
        return [*self.public_notes, *[_NOTES_WITHHELD] * withheld]

    def overrides_for(self, viewer: Viewer) -> dict[str, str]:
        """Others get an ellipsis for any that may quote the file, such as a sheet's name."""
        sees_file = self.dataset.is_downloadable_by(viewer)
        return {
            name: value if sees_file or name in _PUBLIC_OVERRIDES else "…"
            for name, value in self.overrides.items()
        }


def trials_of_entry(path: str = "") -> Coalesce:
    """For a query that reaches entries by this path."""
    return Coalesce(f"{path}trials", f"{path}experiment__trials")


class Entry(models.Model):
    """A setting in an experiment, with its algorithm and conditions as the user gave them."""

    experiment = models.ForeignKey(Experiment, on_delete=models.CASCADE, related_name="entries")
    setting = models.ForeignKey(Setting, on_delete=models.PROTECT, related_name="entries")
    label = models.TextField()
    conditions = models.JSONField(default=dict, help_text="The setting's may be spelt otherwise.")
    trials = models.PositiveIntegerField(null=True, help_text="If more than the experiment's.")
    most_trials = models.PositiveIntegerField(null=True, help_text="That settling may give it.")

    def __str__(self) -> str:
        return self.label


class Review(models.Model):
    """A contestant's way through its stages."""

    class Stage(models.TextChoices):
        CONFORMANCE = "conformance"
        AUDIT = "audit"
        BENCHMARK = "benchmark"

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        RANKED = "ranked"
        REJECTED = "rejected"
        FAILED = "failed"
        WITHDRAWN = "withdrawn"

    LIVE = (Status.QUEUED, Status.RUNNING)

    contestant = models.OneToOneField(
        Contestant, primary_key=True, on_delete=models.CASCADE, related_name="review"
    )
    status = models.CharField(max_length=16, choices=Status, default=Status.QUEUED)
    reason = models.TextField(blank=True, help_text="Why it ended as it did.")
    stage = models.CharField(
        max_length=16, choices=Stage, default=Stage.CONFORMANCE, help_text="Where it is, or ended."
    )
    progress = models.FloatField(default=0, help_text="The share of that stage which is done.")

    queued = models.DateTimeField(db_default=Now())
    requests = models.PositiveIntegerField(default=1, help_text="With its owner's retries.")

    journal = models.JSONField(default=dict, help_text="Each stage's log, seconds and outcome.")
    audit = models.JSONField(null=True)
    results = models.JSONField(default=dict, help_text="By standard benchmark, one for each case.")
    versions = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"review of algorithm {self.pk}"

    @property
    def is_live(self) -> bool:
        return self.status in self.LIVE


class ReviewCase(models.Model):
    """The setting that measures a contestant on one case. They are stored in the cases' order."""

    review = models.ForeignKey(Review, on_delete=models.CASCADE, related_name="cases")
    setting = models.ForeignKey(Setting, on_delete=models.CASCADE, related_name="review_cases")
    benchmark = models.CharField(max_length=64)

    def __str__(self) -> str:
        return f"case of {self.review}"


class Advice(models.Model):
    """A question to the adviser. Only its owner sees it."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    LIVE = (Status.QUEUED, Status.RUNNING)

    key = models.CharField(max_length=64, unique=True, help_text="The same request finds it again.")
    dataset = models.ForeignKey(Dataset, on_delete=models.CASCADE, related_name="advice")
    owner = models.ForeignKey(User, on_delete=models.CASCADE, related_name="advice")
    problem = models.BinaryField()
    job = models.JSONField(help_text="The question, the algorithms, the trials and the seed.")
    options = models.JSONField(help_text="What was asked for, as the command line spells it.")
    axes = models.JSONField()

    status = models.CharField(max_length=16, choices=Status, default=Status.QUEUED, db_index=True)
    reason = models.TextField(blank=True, help_text="Why it failed.")
    trials_done = models.PositiveIntegerField(default=0)
    answer = models.JSONField(null=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "advice"

    def __str__(self) -> str:
        return f"advice {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("advice", args=[self.pk])

    @property
    def task_name(self) -> str:
        return str(self.job.get("task", DEFAULT_TASK))

    @property
    def overrides(self) -> dict[str, str]:
        return given_overrides(self.options)

    @property
    def is_live(self) -> bool:
        return self.status in self.LIVE
