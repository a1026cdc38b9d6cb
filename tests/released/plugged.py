"""Installing the released manual's example package, and calling it from Python."""

import json
import os
import shutil
import subprocess
import sys
import tomllib

from tests.released.pins import FOLDER

_CALL = """
import json, sys
import dpcomp
frame = dpcomp.run(sys.argv[1], jobs=1, **json.loads(sys.argv[2]))
print(json.dumps(frame.astype(object).where(frame.notna(), None).to_dict("records")))
"""


def install(folder):
    """As pip would lay it out, which itself would need a build backend from the network."""
    shutil.copy(FOLDER / "plugin" / "dpcomp_mode.py", folder)
    project = tomllib.loads((FOLDER / "plugin" / "pyproject.toml").read_text())["project"]
    (facts := folder / "dpcomp_mode-1.0.dist-info").mkdir()
    (facts / "METADATA").write_text("Metadata-Version: 2.1\nName: dpcomp-mode\nVersion: 1.0\n")
    lines = [
        f"[{group}]\n{name} = {target}\n"
        for group, points in project["entry-points"].items()
        for name, target in points.items()
    ]
    (facts / "entry_points.txt").write_text("".join(lines))


def run_from_python(folder, table, options):
    """In a new process, because this one has looked for its tasks already."""
    path = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    ran = subprocess.run(
        [sys.executable, "-c", _CALL, table, json.dumps(options)],
        env=os.environ | {"PYTHONPATH": path},
        cwd=folder,
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 0, ran.stderr
    return json.loads(ran.stdout)
