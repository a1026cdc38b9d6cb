"""The site's settings, kept away from the data of whoever runs the tests."""

import os
import tempfile

for _name in [name for name in os.environ if name != "DPCOMP_TESTS_NEED_PROGRAMS"]:
    if _name.startswith(("DPCOMP_", "DATABASE_URL", "REDIS_URL")):
        del os.environ[_name]

_folder = tempfile.TemporaryDirectory(prefix="dpcomp-tests-")
os.environ["DPCOMP_DATA_DIR"] = _folder.name
# The audit's seeds come from it.
os.environ["DPCOMP_SECRET_KEY"] = "for tests"

from dpcomp.site.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
RATE_LIMITS = {}
