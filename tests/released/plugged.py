"""Installing the released manual's example package, and calling it from Python."""

import json
import os
import shutil
import subprocess
import sys

from tests.packages import declare
from tests.released.pins import FOLDER

_CALL = """
import json, sys
import dpcomp
frame = dpcomp.run(sys.argv[1], jobs=1, **json.loads(sys.argv[2]))
print(json.dumps(frame.astype(object).where(frame.notna(), None).to_dict("records")))
"""


def install(folder):
    shutil.copy(FOLDER / "plugin" / "dpcomp_mode.py", folder)
    declare(folder, (FOLDER / "plugin" / "pyproject.toml").read_text())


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
