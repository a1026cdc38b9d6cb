import pytest

from tests.released.inputs import write_tables


@pytest.fixture
def among_tables(tmp_path, monkeypatch):
    """Work in a folder that holds people.csv and flowers.csv."""
    write_tables(tmp_path)
    monkeypatch.chdir(tmp_path)
