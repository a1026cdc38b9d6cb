from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from tests.research.support import compile_tables


@pytest.mark.slow
def test_the_tutorial_goes_from_a_function_to_tables_that_compile(tmp_path):
    notebook = nbformat.read(Path(__file__).parents[2] / "docs" / "paper.ipynb", 4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [each for cell in notebook.cells for each in cell.get("outputs", ())]
    frontier, audit, board = (each.data["text/html"] for each in outputs if "data" in each)
    assert frontier.startswith("<img")
    assert "no-violation-found" in audit
    assert board.startswith("<img")
    assert "blocks" in (tmp_path / "ranking.tex").read_text()
    assert (tmp_path / "frontier.pdf").read_bytes().startswith(b"%PDF")
    compile_tables(tmp_path, "ranking", "errors")
