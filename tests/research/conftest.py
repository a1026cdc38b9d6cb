import pytest


@pytest.fixture(autouse=True)
def _own_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("DPCOMP_DATA_DIR", str(tmp_path / "data"))
