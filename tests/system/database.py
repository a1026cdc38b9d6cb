"""A look at a running site's queue, which the API does not show."""

import sqlite3
from contextlib import closing
from typing import Any, NamedTuple

import psycopg2

from tests.system.deployment import Deployment


class Batch(NamedTuple):
    id: int
    state: str
    lease: int | None
    crashes: int
    scores: Any


def connect(deployment: Deployment) -> Any:
    if url := deployment.variables.get("DATABASE_URL"):
        connection = psycopg2.connect(url, password=deployment.variables["PGPASSWORD"])
        connection.autocommit = True
        return connection
    return sqlite3.connect(deployment.data_folder / "dpcomp.sqlite3")


def query(deployment: Deployment, sql: str) -> list[Any]:
    with closing(connect(deployment)) as connection:
        cursor = connection.cursor()
        cursor.execute(sql)
        return list(cursor.fetchall()) if cursor.description else []


def batches(deployment: Deployment, experiment: int) -> list[Batch]:
    sql = f"""
        SELECT id, state, lease_id, crashes, scores FROM experiments_batch WHERE setting_id IN
        (SELECT setting_id FROM experiments_entry WHERE experiment_id = {experiment:d})
    """
    return [Batch(*row) for row in query(deployment, sql)]


def settled_leases(deployment: Deployment) -> set[int]:
    """PostgreSQL may still commit for a frozen client, so its locked leases are left out."""
    unlocked = "FOR SHARE SKIP LOCKED" if "DATABASE_URL" in deployment.variables else ""
    return {lease for (lease,) in query(deployment, f"SELECT id FROM experiments_lease {unlocked}")}


def background_batches_left(deployment: Deployment) -> int:
    sql = """
        SELECT count(*) FROM experiments_batch
        WHERE state IN ('queued', 'running') AND setting_id IN
        (SELECT setting_id FROM experiments_entry WHERE experiment_id IN
        (SELECT id FROM experiments_experiment WHERE owner_id IS NULL))
    """
    return int(query(deployment, sql)[0][0])
