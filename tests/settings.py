"""The site's settings, kept away from the data of whoever runs the tests."""

import os
import tempfile

_SUBMISSIONS = ("DPCOMP_SIGN_UP", "DPCOMP_TRUST_SUBMISSIONS", "DPCOMP_TRIAL_SECONDS")

_folder = tempfile.TemporaryDirectory(prefix="dpcomp-tests-")
os.environ["DPCOMP_DATA_DIR"] = _folder.name
for _name in ("DATABASE_URL", "REDIS_URL", "DPCOMP_LEASE_SECONDS", *_SUBMISSIONS):
    os.environ.pop(_name, None)
# The audit's seeds come from it.
os.environ["DPCOMP_SECRET_KEY"] = "for tests"

from dpcomp.site.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
