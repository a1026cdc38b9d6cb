"""How near `dpcomp recommend` comes to the least epsilon, and how long it takes at 256 cells.

python benchmarks/advice.py [closeness] [time]
"""

import math
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from dpcomp.algorithms.base import Algorithm
from dpcomp.bench.advice.trials import SHARE, Runner
from dpcomp.bench.setting import Setting
from dpcomp.planning.runs import RunContext
from dpcomp.planning.sources import open_source
from dpcomp.tasks.ranges.advice.answers import Consultation, advise, plan_advice
from dpcomp.tasks.ranges.advice.question import SEARCHED, AdviceOptions
from tests.system.deployment import Deployment

_EXAMPLES = ["adult-capital-gain", "city-latitudes", "flight-delays", "flight-distances"]
_QUESTIONS = ["--max-error=50", "--max-error=1%", "--max-error=0.00001%", "--epsilon=0.1"]

# An example, its domain, a workload and the target in records. The last five targets are so loose
# that algorithms with a bias compete.
CASES = [
    ("adult-age", "1", "identity", 30),
    ("adult-age", "4", "prefix", 5),
    ("adult-age", "16", "identity", 5),
    ("adult-age", "32", "all-ranges", 20),
    ("adult-capital-gain", "64", "prefix", 50),
    ("adult-capital-gain", "256", "identity", 5),
    ("doctor-visits", "64", "identity", 5),
    ("flight-delays", "256", "prefix", 50),
    ("city-latitudes", "128", "random", 100),
    ("world-cities", "8x8", "random", 100),
    ("adult-age-hours", "16x16", "identity", 5),
    ("adult-capital-gain", "256", "prefix", 500),
    ("adult-capital-gain", "64", "identity", 100),
    ("airport-temperatures", "64", "identity", 200),
    ("flight-delays", "64", "prefix", 30_000),
    ("us-airports", "16x16", "random", 150),
]
_SEEDS = range(5)
_TRUTH_SEED, _TRUTH_TRIALS = 77, 20_000
# So many trials settle it, if the share of them that miss lies outside these limits.
_SHORT_CUTS = [(10, 0, 0.5), (150, 0.001, 0.15), (2000, 0.033, 0.07)]


def job_for(example: str, domain: str, workload: str, target: float, seed: int = 0) -> Consultation:
    options = AdviceOptions.parse(domain=domain, seed=seed, workload=workload, max_error=target)
    return plan_advice(options, RunContext(open_source(example)))[0]


def missing_share(job: Consultation, algorithm: Algorithm, epsilon: float, trials: int) -> float:
    scores = Runner(1).scores(Setting(job.problem, algorithm, epsilon, _TRUTH_SEED), trials)
    return float(np.mean(scores["rmse"] > job.question.max_error))


def least_epsilon(job: Consultation) -> tuple[float, str]:
    """By plain bisection for every algorithm, which shares nothing with the adviser's search."""

    def meets(algorithm: Algorithm, epsilon: float) -> bool:
        for trials, surely_met, surely_missed in _SHORT_CUTS:
            share = missing_share(job, algorithm, epsilon, trials)
            if not surely_met <= share <= surely_missed:
                return share < surely_met
        return missing_share(job, algorithm, epsilon, _TRUTH_TRIALS) <= 1 - SHARE

    least, winner = SEARCHED[1], ""
    by_cost = sorted(job.algorithms.items(), key=lambda x: job.problem.seconds_per_trial(x[1]))
    for label, algorithm in by_cost:
        # An error need not fall steadily with epsilon, so lower ones are tried as well.
        if met := [least / by for by in (1, 1.5, 3, 10) if meets(algorithm, least / by)]:
            low, least, winner = SEARCHED[0], met[-1], label
            while least > 1.01 * low:
                middle = math.sqrt(low * least)
                low, least = (low, middle) if meets(algorithm, middle) else (middle, least)
    return least, winner


def measure_closeness() -> None:
    ratios, missed = [], 0
    for case in CASES:
        least, winner = least_epsilon(job_for(*case))
        jobs = [job_for(*case, seed) for seed in _SEEDS]
        answers = [advise(job, Runner(1)) for job in jobs]
        for job, answer in zip(jobs, answers, strict=True):
            algorithm = job.algorithms[answer["algorithm"]]
            missed += missing_share(job, algorithm, answer["epsilon"], _TRUTH_TRIALS) > 1 - SHARE
        ratios += (own := [answer["epsilon"] / least for answer in answers])
        advised = " ".join(f"{ratio:.2f}" for ratio in own)
        print(f"{' '.join(map(str, case)):40}{winner:24}{least:<10.3g}{advised}", flush=True)
    print(
        f"Advised over least epsilon: median {np.median(ratios):.3f}, greatest {max(ratios):.3f}. "
        f"Of {len(ratios)} answers, {np.sum(np.less_equal(ratios, 1.1))} are within 10%, and "
        f"{missed} miss their target."
    )


def measure_time() -> None:
    with tempfile.TemporaryDirectory() as folder:
        deployment = Deployment(Path(folder))
        deployment.output("run", _EXAMPLES[0], "--trials=1")  # Compiles, if nothing has yet.
        for example in _EXAMPLES:
            for question in _QUESTIONS:
                start = time.perf_counter()
                deployment.output("recommend", example, "--domain=256", question)
                print(f"{example:20}{question:24}{time.perf_counter() - start:6.1f} s")


if __name__ == "__main__":
    parts = {"closeness": measure_closeness, "time": measure_time}
    for name in sys.argv[1:] or parts:
        parts[name]()
