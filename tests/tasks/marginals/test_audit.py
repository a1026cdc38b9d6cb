from dataclasses import dataclass, replace

import pytest

from dpcomp.algorithms import registry
from dpcomp.algorithms.marginals.common.model import Model
from dpcomp.algorithms.marginals.mst import Mst
from dpcomp.bench.audit import audit
from dpcomp.planning.contestants import cases_for
from dpcomp.tasks.marginals.audit import STAGES

pytestmark = pytest.mark.slow


@dataclass(frozen=True, kw_only=True)
class WithExactTotal(Mst):
    def release(self, table, workload, budget, stream):
        rows = Model.rows
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Model, "rows", lambda x, coins: rows(replace(x, total=len(table)), coins))
            return super().release(table, workload, budget, stream)


@dataclass(frozen=True, kw_only=True)
class WithoutNoiseInSelection(Mst):
    def _spanning_pairs(self, table, unrelated, rho, stream):
        class Greedy:
            def pick_best(self, scores, epsilon):
                return scores.argmax()

        return super()._spanning_pairs(table, unrelated, rho, Greedy())


@pytest.mark.parametrize("name", registry.installed("marginals"))
def test_no_built_in_is_accused(name):
    algorithm = registry.resolve("marginals", name)
    cases = [(x.title, x.problem, x.epsilon) for x in cases_for("marginals", algorithm)[-1:]]
    report = audit(STAGES, algorithm, cases=cases, effort=0.02)
    assert (report.verdict, report.tracing.verdict) == ("no-violation-found",) * 2
    assert report.tracing.largest_share > 0.5


@pytest.mark.parametrize("is_traced", [True, False], ids=["tracing", "counting outputs"])
@pytest.mark.parametrize("kind", [WithExactTotal, WithoutNoiseInSelection])
def test_each_audit_catches_a_faulty_mst(kind, is_traced, monkeypatch):
    monkeypatch.setattr(kind, "is_traced", is_traced)
    report = audit(STAGES, kind(), effort=0.02 if is_traced else 0.25)
    assert (report.tracing or report).verdict == "violation"
