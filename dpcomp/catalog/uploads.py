"""Taking files in. A file that cannot be read is refused, and nothing is stored."""

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from dpcomp.bench.programs import package
from dpcomp.bundled import Example, dpbench
from dpcomp.bundled.table_examples import TableExample
from dpcomp.catalog.models import Dataset, DatasetFile
from dpcomp.catalog.quotas import check_storage, take_turn
from dpcomp.errors import InputError, blame
from dpcomp.planning.overrides import Overrides, given_overrides
from dpcomp.planning.sources import describe, open_content
from dpcomp.tables.histogram import Histogram

MAX_UPLOAD_BYTES = 256 * 2**20
TOO_LARGE = (
    f"The file is past the site's limit of {MAX_UPLOAD_BYTES // 2**20} MiB. Gzip it, or use dpcomp "
    "run on the command line."
)


def read_dataset(
    upload: "UploadedFile[bytes]", owner: User, options: Overrides | None = None
) -> Dataset:
    """A dataset that can be opened, but is not stored until `store_dataset`."""
    overrides = given_overrides(options or {})
    with blame("file"):
        content = content_of(upload)
        summary = describe(open_content(content, overrides))
    name = upload.name or "upload"
    dataset = Dataset(title=name, source=name, owner=owner, summary=summary, overrides=overrides)
    dataset.unstored = content
    return dataset


def read_again(dataset: Dataset, options: Overrides) -> None:
    """Not stored yet. Experiments keep the counts that they were made from."""
    overrides = given_overrides(options)
    dataset.summary, dataset.overrides = describe(dataset.open(overrides)), overrides


@transaction.atomic
def store_dataset(dataset: Dataset) -> Dataset:
    content = dataset.content()
    if dataset.owner:
        take_turn(dataset.owner)
        check_storage(dataset.owner, len(content))
    dataset.save()
    DatasetFile.objects.create(dataset_id=dataset.pk, content=content)
    dataset.unstored = None
    return dataset


@transaction.atomic
def store_dataset_once(dataset: Dataset) -> Dataset:
    """A form that is sent twice finds the dataset that it made the first time."""
    assert dataset.owner
    take_turn(dataset.owner)
    alike = dataset.owner.datasets.filter(
        title=dataset.title, description=dataset.description, overrides=dataset.overrides
    )
    for each in alike.filter(summary__rows=dataset.summary["rows"]):
        if each.content() == dataset.content():
            return each
    return store_dataset(dataset)


def read_program(upload: "UploadedFile[bytes]", name: str) -> tuple[package.Package, str]:
    """With its name, which by default is the file's."""
    with blame("file"):
        package.check_size(upload.size or 0)
        read = package.read_package(upload.read())
    return read, name.strip() or package.name_from(upload.name or "program")


def store_example(example: Example) -> Dataset:
    return _store_public(
        example.name,
        example.npy(),
        example.histogram(),
        title=example.title,
        description=example.description,
        credit=f"{example.credit}. {example.licence}.",
    )


def store_table_example(example: TableExample) -> Dataset:
    """Its records stay in the package."""
    about = {
        "title": example.title,
        "description": example.description,
        "credit": " ".join(f"{part}." for part in (example.credit, example.licence) if part),
        "public": True,
    }
    return Dataset.objects.get_or_create(
        source=example.name,
        example=True,
        defaults={**about, "summary": lambda: describe(example.table())},
    )[0]


def store_imported(imported: dpbench.Published) -> Dataset:
    return _store_public(
        imported.name,
        imported.copy.read_bytes(),
        imported.histogram(),
        title=imported.name,
        description="One of the histograms of the DPBench study.",
        credit=f"{dpbench.CREDIT}. No licence is stated.",
    )


@transaction.atomic
def _store_public(name: str, content: bytes, histogram: Histogram, **about: str) -> Dataset:
    dataset, _ = Dataset.objects.update_or_create(
        source=name,
        example=True,
        defaults={
            **about,
            "public": True,
            "summary": describe(histogram),
            "axes": [axis.to_json() for axis in histogram.axes],
        },
    )
    DatasetFile.objects.update_or_create(dataset=dataset, defaults={"content": content})
    return dataset


def content_of(upload: "UploadedFile[bytes]") -> bytes:
    if (upload.size or 0) > MAX_UPLOAD_BYTES:
        raise InputError(TOO_LARGE)
    return bytes(upload.read())
