"""An upload is parsed once, and what is kept of it is bounded."""

import gc
import weakref

import pytest

from dpcomp.catalog import open_tables
from dpcomp.catalog.models import Dataset
from dpcomp.tables.text.table import TextTable


@pytest.mark.parametrize("columns", ["Age", "Age,balance", "name,Age"])
def test_later_previews_parse_nothing(as_owner, dataset, monkeypatch, columns):
    def preview(domain):
        asked = {"columns": columns.split(","), "domain": domain}
        return as_owner.get(f"/datasets/{dataset.pk}/histogram", asked).context["binned"].histogram

    first = preview("8")
    monkeypatch.setattr(TextTable, "_chunks", lambda *_: pytest.fail("It was parsed again."))
    monkeypatch.setattr(Dataset, "content", lambda _: pytest.fail("It was fetched again."))
    assert preview("4").counts.sum() == 200
    again = preview("8")
    assert (again.counts.tolist(), again.notes) == (first.counts.tolist(), first.notes)


def test_another_reading_is_another_table(dataset):
    assert dataset.open().names == ("Age", "balance", "name")
    assert dataset.open({"header_line": "2"}).names != dataset.open().names


def test_a_table_is_freed_on_eviction_without_the_garbage_collector(store, dataset):
    gc.disable()
    try:
        fetched = Dataset.objects.get(pk=dataset.pk)
        fetched.open().numbers(["Age"])
        table, row = weakref.ref(fetched.open()), weakref.ref(fetched)
        del fetched
        assert table() and not row()
        other = store().open()
        for key in ("large", "larger"):
            open_tables.keep(key, other, open_tables.MAX_BYTES)
        assert not table()
    finally:
        gc.enable()
