"""Ways back to a result: a page's address, or the command that gives the same figures."""

import shlex
from urllib.parse import urlencode

from dpcomp.experiments.models import Experiment
from dpcomp.jobs.options import EPSILONS, SEED, TRIALS, epsilons_text, number_text
from dpcomp.jobs.ranges import default_algorithms
from dpcomp.jobs.workloads import is_standard


def release_query(label: str, epsilon: float, **more: int) -> str:
    return urlencode({"algorithm": label, "epsilon": number_text(epsilon), **more}, safe=":")


def equivalent_command(experiment: Experiment) -> str:
    defaults = {
        "algorithms": default_algorithms(len(experiment.details["axes"])),
        "epsilons": epsilons_text(EPSILONS),
        "trials": str(TRIALS),
        "seed": str(SEED),
    }
    source = experiment.dataset.source
    words = ["dpcomp", "run", f"./{source}" if source.startswith("-") else source]
    options = dict(experiment.options)
    if experiment.details["workload_file"] and is_standard(options["workload"]):
        options["workload"] = f"./{options['workload']}"
    for name, value in sorted(options.items()):
        if value and value != defaults.get(name):
            words += [f"--{name}", value if isinstance(value, str) else ",".join(value)]
    return shlex.join(words)
