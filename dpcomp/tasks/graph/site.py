"""What the site says about graphs."""

from dpcomp.experiments.models import Experiment
from dpcomp.experiments.site_task import SiteTask


class GraphSite(SiteTask):
    def shown_of_records(self, experiment: Experiment) -> str:
        count = f", and of {experiment.details['statistic']}" * bool(experiment.details["truth"])
        return f"The numbers of nodes and edges, and of nodes with each degree{count}. No names."
