"""A large download comes from a file, and holds what a small one would."""

import pytest

from dpcomp import export
from dpcomp.experiments import downloads


@pytest.mark.parametrize("name", ["workload", "file", "release.csv", "queries.csv"])
def test_it_is_the_same_from_a_file(as_owner, dataset, submit, drain, monkeypatch, name):
    page = submit(columns="age,balance", algorithms="identity").get_absolute_url()
    drain()
    path = {
        "workload": "/workloads/identity.csv?domain=8x8",
        "file": f"/api/v1/datasets/{dataset.pk}/file",
    }.get(name, f"{page}{name}?algorithm=identity&epsilon=1")
    small = as_owner.get(path)
    monkeypatch.setattr(downloads, "_IN_MEMORY", 100)
    monkeypatch.setattr(export, "_LINES_AT_ONCE", 7)
    large = as_owner.get(path)
    assert large.streaming and not small.streaming
    assert large.getvalue() == small.content
    for header in ("Content-Type", "Content-Length", "Content-Disposition"):
        assert large[header] == small[header]
