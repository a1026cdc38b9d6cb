"""Who is there to do the work: the workers, and the broker that wakes them."""

import os
from datetime import timedelta

import redis
from django.conf import settings
from django.db.models.functions import Now

from dpcomp.experiments.models import Pool
from dpcomp.experiments.requirements import TRIALS

BACKGROUND = "background"
"""Among a pool's queues, it says that its supervisor queues the background work."""
SILENCE = timedelta(seconds=10)
_PATIENCE_SECONDS = 1


def live_workers(queue: str | None = TRIALS) -> int:
    """Those that serve this queue, or any."""
    return sum(_pools(queue))


def live_pools(queue: str) -> int:
    return len(_pools(queue))


def _pools(queue: str | None) -> list[int]:
    alive = Pool.objects.filter(seen__gt=Now() - SILENCE).values_list("workers", "queues")
    return [workers for workers, queues in alive if not queue or queue in queues.split(",")]


def broker_state() -> dict[str, str | bool]:
    if not settings.REDIS_URL:
        return {"kind": "files", "answers": os.access(settings.DATA_DIR, os.W_OK)}
    patience = dict.fromkeys(["socket_timeout", "socket_connect_timeout"], _PATIENCE_SECONDS)
    try:
        with redis.Redis.from_url(settings.REDIS_URL, retry=None, **patience) as broker:
            return {"kind": "Redis", "answers": bool(broker.ping())}
    except (redis.RedisError, ValueError):
        return {"kind": "Redis", "answers": False}
