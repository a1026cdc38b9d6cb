"""A Celery worker that lives only as long as the supervisor that started it."""

import gc
import os
import signal
import sys
import threading

from dpcomp.bench.task import warm_up_installed
from dpcomp.site import set_up

# Trials fill every core, and pages should still answer at once.
_NICENESS = 5


def main(processes: str) -> None:
    threading.Thread(target=_follow_supervisor, daemon=True).start()
    os.nice(_NICENESS)
    set_up()
    # Before Celery forks, so that its processes share the code.
    warm_up_installed()
    from django.conf import settings

    from dpcomp.workers.app import CELERY_QUEUES, app

    # The collector need never go through all that was loaded, nor copy it into each process.
    gc.freeze()
    app.worker_main(
        [
            "--quiet",
            "worker",
            f"--concurrency={processes}",
            f"--hostname={os.getpid()}@%h",
            f"--queues={','.join(CELERY_QUEUES[name] for name in settings.QUEUES)}",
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
    main(sys.argv[1])
