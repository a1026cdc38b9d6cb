import pytest


@pytest.fixture(autouse=True)
def _all_audits_are_brief(brief_audits):
    pass
