"""Where DPComp keeps what it stores."""

import os
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    chosen = os.environ.get("DPCOMP_DATA_DIR") or platformdirs.user_data_dir("dpcomp")
    return Path(chosen).expanduser().absolute()
