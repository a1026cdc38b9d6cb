"""A Celery worker that lives only as long as the supervisor that started it."""

import gc
import logging
import os
import signal
import sys
import threading

from dpcomp.bench.task import warm_up_installed
from dpcomp.site import set_up

# Trials fill every core. Pages should still answer at once, and the quick lane soon.
_NICENESS = {"quick": 3, "slow": 10}


def main(lane: str, processes: str) -> None:
    threading.Thread(target=_follow_supervisor, daemon=True).start()
    set_up()
    # Before Celery forks, so that its processes share the code.
    warm_up_installed()
    from dpcomp.workers.app import app, celery_queues

    os.nice(_NICENESS[lane])
    # The supervisor reports a worker that has ended, and may itself have stopped it.
    for name in ("celery.worker.request", "multiprocessing"):
        logging.getLogger(name).disabled = True
    # The collector need never go through all that was loaded, nor copy it into each process.
    gc.freeze()
    app.worker_main(
        [
            "--quiet",
            "worker",
            f"--concurrency={processes}",
            f"--hostname={os.getpid()}@%h",
            f"--queues={','.join(celery_queues(lane))}",
            "--without-gossip",
            "--without-mingle",
            "--without-heartbeat",
        ]
    )


def _follow_supervisor() -> None:
    """Standard input closes when the supervisor ends, even by `kill -9`."""
    os.read(0, 1)
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    main(*sys.argv[1:])
