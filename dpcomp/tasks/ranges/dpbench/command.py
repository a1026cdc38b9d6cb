"""Running DPBench's grid through the site's queue, with workers of its own."""

import os
import time

import click
from tqdm import tqdm

from dpcomp.bench.task import warm_up_installed
from dpcomp.cli.datasets import import_dpbench
from dpcomp.cli.output import print_notes
from dpcomp.errors import InputError
from dpcomp.planning.common_options import TRIALS
from dpcomp.planning.studies import Report, Request
from dpcomp.site import set_up, using_database
from dpcomp.tasks.ranges.dpbench import study as dpbench

_LOOK_SECONDS = 2
_LEAST_TRIALS = 10


def reproduce_grid(request: Request, name: str, workers: int | None, *, originals: bool) -> Report:
    if (trials := request.trials or TRIALS) < _LEAST_TRIALS:
        raise InputError(f"A ranking needs two samples, which is {_LEAST_TRIALS} trials or more.")
    set_up(migrate=True)
    from django.db import Error

    from dpcomp.experiments.worker_status import live_workers
    from dpcomp.tasks.ranges.dpbench.experiments import GridRun, imported
    from dpcomp.workers.supervisor import Supervisor

    if request.folder:
        import_dpbench(str(request.folder))
    grid = dpbench.GRIDS[name]
    datasets = imported(grid.dimensions)
    cases = grid.cases(request.chosen(datasets))
    labels = [*grid.algorithms, *(grid.originals.values() if originals else ())]
    run = GridRun(labels, trials, request.seed)
    warm_up_installed()
    is_finished = False
    count = os.cpu_count() or 1 if workers is None else workers
    with using_database(), Supervisor(count) as supervisor:
        if not count and not live_workers():
            print_notes(["No worker is running. Start one with dpcomp worker."])
        for case in tqdm(cases, "Queueing", unit=" cases", leave=False, disable=None):
            run.queue(datasets[case.dataset], case)
            supervisor.tick()
        done = run.total_trials - run.trials_left()
        with tqdm(total=run.total_trials, initial=done, unit=" trials", disable=None) as bar:
            while not is_finished:
                supervisor.watch(until=time.monotonic() + _LOOK_SECONDS)
                try:
                    left = run.trials_left()
                except Error:
                    continue  # The supervisor says so, and connects again.
                bar.update(run.total_trials - left - bar.n)
                is_finished = not left
    if not is_finished:
        raise click.ClickException("Stopped. The same command goes on from here.")
    return dpbench.report(grid, cases, *run.errors())
