"""What the site says and stores about whole tables, and how the explorer shows them."""

import dataclasses

from django.contrib.auth.models import User

from dpcomp.algorithms import registry
from dpcomp.bench.task import Task
from dpcomp.catalog.models import Dataset
from dpcomp.experiments.advice import check_seconds, queue_advice
from dpcomp.experiments.models import Advice, Experiment
from dpcomp.experiments.site_task import SiteTask
from dpcomp.explorer.explorers import Explorer
from dpcomp.explorer.metrics import Metric, by_name
from dpcomp.tasks.marginals.advice import ADVISER_VERSION, Consultation
from dpcomp.tasks.marginals.plan import MarginalRun
from dpcomp.tasks.marginals.problem import MarginalProblem
from dpcomp.wording import listed

_TRIALS_OF_EACH = 12
_STORED = [each.name for each in dataclasses.fields(Consultation)][2:]


class MarginalSite(SiteTask):
    def shown_of_records(self, experiment: Experiment) -> str:
        return (
            f"The categories of {listed(experiment.details['columns'])}, and the true counts of "
            "any three of them together. Also synthetic rows, which can be copies of real ones."
        )

    def ask(
        self, consultation: Consultation, run: MarginalRun, dataset: Dataset, owner: User
    ) -> Advice:
        problem, algorithms = consultation.problem, consultation.algorithms
        seconds = sum(map(problem.seconds_per_trial, algorithms.values()))
        trials = _TRIALS_OF_EACH * max(1, len(consultation.caps)) + consultation.trials
        check_seconds(seconds * trials, "columns")
        job = {name: getattr(consultation, name) for name in _STORED}
        job |= {"version": ADVISER_VERSION, **{x: run.details[x] for x in ("subject", "schema")}}
        named: dict[str, object] = {
            "algorithms": list(run.options.algorithms or ()),
            "task": self.task.name,
        }
        named["for_release"] = run.stored_options["for_release"] == "True"
        return queue_advice(owner, dataset, problem, algorithms, job, run.stored_options | named)

    def consultation_of(self, advice: Advice) -> Consultation:
        algorithms = {x: registry.resolve(self.task.name, x) for x in advice.job["algorithms"]}
        problem = MarginalProblem.from_bytes(bytes(advice.problem))
        return Consultation(problem, algorithms, *(advice.job[name] for name in _STORED))


class MarginalExplorer(Explorer):
    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self.metrics = self.metrics | by_name(
            Metric("distance", "Total variation", "total_variation"),
            Metric("worst", "L1 error of the worst table", "worst_l1", is_logarithmic=True),
            Metric("cell", "Error in a cell (records)", "cell_rmse", is_logarithmic=True),
        )
