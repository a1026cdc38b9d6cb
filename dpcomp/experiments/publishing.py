"""Making datasets and experiments public or private, and saying what others then see."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import Q

from dpcomp.catalog.models import Dataset
from dpcomp.catalog.uploads import read_again
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.site_task import site_of
from dpcomp.planning.overrides import Overrides
from dpcomp.wording import listed

LICENCE = "CC BY 4.0"


@transaction.atomic
def publish(dataset: Dataset, experiments: Iterable[Experiment] = ()) -> None:
    """Experiments that are started later are private again."""
    Dataset.objects.filter(pk=dataset.pk).update(public=True)
    dataset.public = True
    for experiment in experiments:
        _set_public(experiment, True)


@transaction.atomic
def publish_experiment(experiment: Experiment) -> None:
    """With its dataset, if the same person owns that."""
    _set_public(experiment, True)
    if experiment.dataset.owner_id == experiment.owner_id:
        publish(experiment.dataset)


@transaction.atomic
def unpublish(dataset: Dataset) -> None:
    """With every experiment on it, so that none returns by itself if the dataset does."""
    dataset.public = dataset.public_by_default = False
    Dataset.objects.filter(pk=dataset.pk).update(public=False, public_by_default=False)
    dataset.experiments.update(public=False)


def change_reading(dataset: Dataset, overrides: Overrides, *, stay_public: bool = False) -> bool:
    """Another sheet or header line gives names that nobody published, or a record in their place.

    The dataset is then private again. Returns whether that happened.
    """
    published = set(dataset.column_names)
    read_again(dataset, overrides)
    with transaction.atomic():
        dataset.save(update_fields=["summary", "overrides"])
        has_new_names = not published.issuperset(dataset.column_names)
        if is_hidden := dataset.public and has_new_names and not stay_public:
            unpublish(dataset)
    return is_hidden


@transaction.atomic
def unpublish_experiment(experiment: Experiment) -> None:
    """The last public one on a person's own dataset takes it along, unless others use it."""
    was_public, dataset = experiment.public, experiment.dataset
    _set_public(experiment, False)
    others = dataset.experiments.filter(Q(public=True) | ~Q(owner=dataset.owner), explored=False)
    if was_public and dataset.owner_id == experiment.owner_id and not others.exists():
        unpublish(dataset)


def _set_public(experiment: Experiment, public: bool) -> None:
    experiment.family.update(public=public)
    experiment.public = public


def shown_of_dataset(dataset: Dataset) -> list[str]:
    """What others see of it once it is public, in sentences."""
    if dataset.is_counts:
        return [f"The file “{dataset.title}”, whole: anyone may download and evaluate its counts."]
    names = listed(dataset.column_names)
    return [
        f"The name “{dataset.title}”, the number of rows, and each column's name, type and number "
        f"of missing values. The columns are {names}."
    ]


def shown_of_experiment(experiment: Experiment) -> list[str]:
    """The same, beyond what its dataset shows."""
    site, dataset = site_of(experiment.task), experiment.dataset
    shown = ["The experiment's options and results, with your user name."]
    if not dataset.example and not dataset.is_counts:
        shown.append(site.shown_of_records(experiment))
    return shown + site.shown_of_options(experiment)
