"""Tests of a claim of differential privacy. docs/audit.md describes them."""

from dpcomp.bench.audit.report import Evidence, Report, StageSummary
from dpcomp.bench.audit.stages import audit

__all__ = ["Evidence", "Report", "StageSummary", "audit"]
