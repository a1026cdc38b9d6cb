import gzip

import pytest

from dpcomp.bundled import examples
from dpcomp.catalog import uploads
from dpcomp.catalog.models import Dataset
from dpcomp.errors import InputError


def test_the_file_is_kept_as_it_came(store, people):
    packed = gzip.compress(people)
    dataset = Dataset.objects.get(pk=store(packed, "people.csv.gz").pk)
    assert bytes(dataset.file.content) == packed
    assert dataset.open().names == ("Age", "balance", "name")
    assert (dataset.summary["rows"], dataset.public) == (200, False)


def test_a_file_past_the_limit_is_refused(store, people, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_UPLOAD_BYTES", len(people) - 1)
    with pytest.raises(InputError, match="limit") as refusal:
        store()
    assert refusal.value.field == "file"
    assert not Dataset.objects.exists()


def test_an_example_is_stored_once_with_its_axes(db):
    example = examples()["adult-age-hours"]
    uploads.store_example(example)
    uploads.store_example(example)
    assert Dataset.objects.get().open().axes == example.histogram().axes
