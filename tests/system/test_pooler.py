"""A site behind PgBouncer in transaction mode."""

import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from tests.needs import needed
from tests.system import database, jobs, services
from tests.system.deployment import Deployment

START = """
from dpcomp.site import set_up
set_up(migrate=True)
from django.contrib.auth.models import Permission
assert len(list(Permission.objects.iterator(chunk_size=1))) > 1

from django.db import connection
from dpcomp.site import postgres
postgres._PIECE_BYTES = 100
cursor = connection.cursor()
for content in (b"", bytes(range(256))):
    cursor.execute("SELECT %s", [connection.Database.Binary(content)])
    assert bytes(cursor.fetchone()[0]) == content
    assert cursor.query.count(b"base64") == len(content) // 100 + 1
"""


def test_hosts_start_together_and_work_through_a_pooler(deploy, table, tmp_path_factory):
    program = needed("PgBouncer", services.find_pgbouncer())
    with deploy("cluster") as direct, services.pgbouncer(program, direct.variables) as pooler:
        hosts = [Deployment(tmp_path_factory.mktemp("host"), pooler.variables) for _ in range(3)]
        pythons = [replace(host, program=Path(sys.executable)) for host in hosts]
        with ThreadPoolExecutor(len(hosts)) as threads:
            list(threads.map(lambda python: python.output("-c", START), pythons))
        assert database.query(direct, "SELECT 1 FROM pg_locks WHERE locktype = 'advisory'") == []

        with hosts[0].serve_on_demand() as site:
            results = site.finished(site.submit(table, jobs.PLAIN))["results"]
        assert jobs.figures(results) == jobs.expected(table, jobs.PLAIN)
        hosts[0].output("backup", "site.zip")
