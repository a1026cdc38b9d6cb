"""Tests skip what a machine lacks, except in CI."""

import os

import pytest


def needed(name, path):
    if path:
        return path
    if os.environ.get("DPCOMP_TESTS_NEED_PROGRAMS"):
        pytest.fail(f"{name} is not installed, and this run may not skip its tests")
    pytest.skip(f"{name} is not installed")
