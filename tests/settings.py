"""The site's settings, kept away from the data of whoever runs the tests."""

import os
import tempfile

_folder = tempfile.TemporaryDirectory(prefix="dpcomp-tests-")
os.environ["DPCOMP_DATA_DIR"] = _folder.name
for _name in ("DATABASE_URL", "REDIS_URL", "DPCOMP_LEASE_SECONDS"):
    os.environ.pop(_name, None)

from dpcomp.site.settings import *  # noqa: E402, F403
