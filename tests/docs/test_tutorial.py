"""The tutorial's commands run as printed, and give the output and the decision that it states."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "tutorial.md").read_text()
NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"


@dataclass(frozen=True)
class Step:
    command: str
    shown: str
    printed: str


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Stands in for the checkout, so that the tutorial's files are written elsewhere."""
    folder = tmp_path_factory.mktemp("tutorial")
    for name in ("dpcomp", "scripts"):
        (folder / name).symlink_to(ROOT / name)
    return folder


@pytest.fixture(scope="module")
def steps(folder):
    return follow(PAGE, folder)


def follow(page, folder):
    """Each `console` block, run in order. The `sh` block installs DPComp and starts the site."""
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "DPCOMP_DATA_DIR": str(folder / "data"),
    }
    steps = []
    for block in re.findall(r"^```console\n\$ (.*?)^```", page, re.MULTILINE | re.DOTALL):
        command, shown = block.replace("\\\n", "").split("\n", 1)
        done = subprocess.run(
            command,
            shell=True,
            cwd=folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=300,
        )
        assert done.returncode == 0, f"{command}\n{done.stdout}"
        steps.append(Step(command, shown, done.stdout))
    assert len(steps) == page.count("\n$ ")
    return steps


def test_each_command_prints_what_the_page_shows(steps):
    assert_printed(steps)


def test_so_does_the_tutorial_on_releases_and_its_advice_is_as_stated(folder):
    assert_printed(steps := follow((ROOT / "docs/release-tutorial.md").read_text(), folder))
    advice = next(step.printed for step in steps if step.command.startswith("dpcomp recommend"))
    assert 0.3 < float(re.findall(rf"cap of 7 at ε = ({NUMBER})", advice)[0]) <= 0.5


def assert_printed(steps):
    for step in steps:
        printed = " ".join(step.printed.split())
        # A table's rows are sought one by one, because hdmm's place among them may change.
        for line in step.shown.splitlines():
            # hdmm's optimiser is sensitive to rounding, so its figures depend on the processor.
            line = (
                line.removesuffix("best").removesuffix("undecided")
                if "hdmm" in step.shown
                else line
            )
            pattern = re.escape(" ".join(line.split()))
            if "hdmm" in line or "Use hdmm" in step.shown:
                parts = re.split(NUMBER, " ".join(line.split()))
                pattern = NUMBER.join(map(re.escape, parts))
                pattern = pattern.replace(re.escape("Use hdmm"), "Use (hdmm|auto)")
            assert line == "..." or re.search(pattern, printed), f"{line}\n{step.printed}"


def test_the_adviser_makes_the_decision_that_the_page_states(steps):
    ((algorithm, epsilon),) = re.findall(rf"The decision: use `(\S+)` at ε = ({NUMBER})", PAGE)
    step = next(step for step in steps if step.command.startswith("dpcomp recommend"))
    assert f"Use {algorithm} + nonnegative at ε = {epsilon}:" in step.shown
    ((advised, at),) = re.findall(rf"Use (\S+) \+ nonnegative at ε = ({NUMBER})", step.printed)
    assert advised in (algorithm, "auto")
    assert float(at) == pytest.approx(float(epsilon), rel=0.1)


def test_the_groups_have_the_sizes_that_the_page_states(steps, folder):
    rows = (folder / "people.csv").read_text().splitlines()[1:]
    ages = [int(row.split(",")[0]) for row in rows]
    assert f"the {sum(30 <= age <= 39 for age in ages):,} people in their thirties" in PAGE
    assert f"the {ages.count(85)} people aged 85" in PAGE


def test_the_report_is_written(steps, folder):
    assert "hdmm" in (folder / "report.html").read_text()
