"""Installing a package that adds a task, into a folder for PYTHONPATH."""

import re
import tomllib
from pathlib import Path

MANUAL = (Path(__file__).parents[1] / "docs" / "tasks.md").read_text("utf-8")


def declare(folder, pyproject):
    """As pip would lay it out, which itself would need a build backend from the network."""
    project = tomllib.loads(pyproject)["project"]
    (facts := folder / f"{project['name'].replace('-', '_')}-1.0.dist-info").mkdir()
    about = f"Metadata-Version: 2.1\nName: {project['name']}\nVersion: 1.0\n"
    (facts / "METADATA").write_text(about)
    groups = [
        f"[{group}]\n" + "".join(f"{name} = {target}\n" for name, target in points.items())
        for group, points in project["entry-points"].items()
    ]
    (facts / "entry_points.txt").write_text("".join(groups))


def blocks(heading, language):
    section = MANUAL.partition(f"## {heading}\n")[2].partition("\n## ")[0]
    return re.findall(rf"```{language}\n(.*?)```", section, re.DOTALL)


def install_totals(folder):
    """The package that the manual builds."""
    (folder / "dpcomp_totals.py").write_text("\n\n".join(blocks("A whole task", "python")), "utf-8")
    declare(folder, *blocks("A whole task", "toml"))
