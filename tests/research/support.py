import shutil
import subprocess

from tests.needs import needed


def compile_tables(folder, *tables):
    """With no package, and failing on any error."""
    inputs = "".join(rf"\input{{{name}}}" for name in tables)
    paper = rf"\documentclass{{article}}\begin{{document}}{inputs}\end{{document}}"
    (folder / "paper.tex").write_text(paper)
    command = [needed("LaTeX", shutil.which("pdflatex")), "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stdout.decode(errors="replace")[-1000:]
    assert (folder / "paper.pdf").read_bytes().startswith(b"%PDF")
