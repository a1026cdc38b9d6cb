"""Schemathesis, against the API's own description, on a site that holds some of everything."""

import subprocess
import sys
from pathlib import Path

from tests.system.test_backups import BACKUP


def test_no_request_gives_a_server_error(deploy):
    unlimited = "uploads=0,compute=0,previews=0"
    with deploy("cluster", DPCOMP_RATE_LIMITS=unlimited) as deployment:
        deployment.output("restore", str(BACKUP))
        token = deployment.output("token").strip()
        with deployment.serve(None) as site:
            command = [Path(sys.executable).with_name("schemathesis"), "run"]
            command += [
                f"{site.url}/api/v1/openapi.json",
                f"--header=Authorization: Bearer {token}",
            ]
            command += ["--checks=not_a_server_error", "--phases=coverage,fuzzing", "--seed=0"]
            command += ["--max-examples=15", "--request-timeout=120", "--max-redirects=0"]
            ran = subprocess.run(
                command, cwd=deployment.folder, env={}, capture_output=True, text=True
            )
            assert ran.returncode == 0, ran.stdout[-6000:] + ran.stderr
