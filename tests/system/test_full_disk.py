"""The web site on a disk that fills up: a small tmpfs that only its own process sees."""

import errno
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
import requests

from tests.system.deployment import Deployment

_PRIVATELY = ["unshare", "--map-root-user", "--mount", "sh", "-c"]


def _on_small_disk(folder: Path) -> Deployment:
    (disk := folder / "data").mkdir()
    mount = f"mount -t tmpfs -o size=24m small {shlex.quote(str(disk))}"
    if not shutil.which("unshare") or subprocess.run([*_PRIVATELY, mount]).returncode:
        pytest.skip("This machine does not let a process mount a tmpfs of its own.")
    serve = f'{mount} && exec {shlex.quote(str(Deployment.program))} "$@" 2>>"$TMPDIR/log"'
    program = folder / "dpcomp"
    program.write_text(f'#!/bin/sh\nexec {shlex.join([*_PRIVATELY, serve])} sh "$@"\n')
    program.chmod(0o700)
    return Deployment(folder, {"TMPDIR": str(disk), "DPCOMP_LOG_LEVEL": "info"}, program)


def test_a_full_disk_gives_503_until_there_is_room(tmp_path):
    deployment = _on_small_disk(tmp_path)
    with deployment.serve(None) as site, requests.Session() as visitor:
        visitor.trust_env = False
        token = {"Authorization": f"Bearer {site.token}"}
        filler = Path(f"/proc/{site.daemon.process.pid}/root{deployment.data_folder}/filler")

        def fill(leaving=0):
            with filler.open("ab", 0) as file, pytest.raises(OSError, match=f"{errno.ENOSPC}"):
                for _ in range(25):
                    file.write(bytes(2**20))
            os.truncate(filler, filler.stat().st_size - leaving)

        def free():
            return shutil.disk_usage(filler).free

        def upload(rows):
            files = {"file": ("a.csv", b"x\n" + b"1\n2\n" * (rows // 2))}
            fields = {"algorithms": "identity", "epsilons": "1", "trials": "2"}
            return visitor.post(f"{site.url}/api/v1/datasets", fields, files=files, headers=token)

        def download():
            return visitor.get(f"{site.url}/workloads/identity.csv?domain=512x512")

        # Room for the web server's copy of an upload, but not for Django's.
        fill(leaving=5 * 2**20)
        refused = [upload(2_000_000)]
        # The web server drops its copy only after it has answered.
        site.daemon.wait_for("both copies are gone", lambda: free() > 4.5 * 2**20)
        fill()
        refused += [upload(2_000_000), upload(100_000), download(), visitor.get(site.sign_in_link)]
        for each in refused:
            assert (each.status_code, each.headers["Retry-After"]) == (503, "60")
            assert "disk is full" in each.text
        assert site.get("/healthz").ok and site.get_own("/").ok

        filler.unlink()
        assert upload(2_000_000).status_code == 201
        assert len(download().text.splitlines()) == 1 + 512 * 512
        assert visitor.get(site.sign_in_link).ok
        assert site.get("/api/v1/datasets").json()["count"] == 1
