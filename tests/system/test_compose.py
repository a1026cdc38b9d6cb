"""The commands and health checks of docker-compose.yml, run without containers."""

import contextlib
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import requests
import yaml

from tests.needs import needed
from tests.programs.support import python
from tests.system import jobs, services
from tests.system.deployment import Deployment, Site
from tests.system.processes import kill_all, wait_for

ROOT = Path(__file__).parents[2]
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
WARNING = "No worker is running"


def test_only_the_site_is_published_and_nothing_has_a_default_secret():
    assert [name for name, service in SERVICES.items() if "ports" in service] == ["site"]
    assert all("healthcheck" in service for service in SERVICES.values())
    assert [name for name, each in SERVICES.items() if "security_opt" in each] == ["sandbox"]
    assert SERVICES["postgres"]["environment"]["POSTGRES_PASSWORD"].startswith(
        "${POSTGRES_PASSWORD:?"
    )
    assert "\nUSER dpcomp\n" in (ROOT / "Dockerfile").read_text()


def test_the_sandbox_starts_with_the_proc_that_its_service_gets(sandbox, monkeypatch, tmp_path):
    """Docker mounts /proc/sys read-only, unless `systempaths` is unconfined."""
    # The image's user is not root, so there bubblewrap gets no fresh /proc.
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    launch = sandbox.launch(tmp_path, "echo started")

    def output(options):
        protect = [] if "systempaths=unconfined" in options else ["--ro-bind", *["/proc/sys"] * 2]
        container = [shutil.which("bwrap"), "--dev-bind", "/", "/", *protect, "--"]
        command = [*container, *launch.arguments]
        ended = subprocess.run(command, env=launch.environment, capture_output=True, text=True)
        return ended.stdout + ended.stderr

    assert "Read-only file system" in output([])
    assert output(SERVICES["sandbox"]["security_opt"]) == "started\n"


class Container:
    """A service in a folder of its own, which shares only the two URLs."""

    def __init__(self, name, folder, shared):
        (folder / name).mkdir()
        self._service, self._port = SERVICES[name], shared["DPCOMP_PORT"]
        own = {k: self._filled(v) for k, v in self._service["environment"].items()}
        self.deployment = Deployment(folder / name, own | shared)

    def _filled(self, text):
        text = text.replace("${DPCOMP_PORT:-8000}", self._port).replace("$$", "$")
        return re.sub(r"\$\{\w+:[-?](.*?)\}", r"\1", text)

    def start(self):
        # A test listens on loopback alone.
        command = self._filled(self._service["command"]).replace("0.0.0.0", "127.0.0.1")
        program, *arguments = shlex.split(command)
        assert program == "dpcomp"
        return self.deployment.start(*arguments)

    def is_healthy(self):
        kind, *words = map(self._filled, self._service["healthcheck"]["test"])
        command = ["sh", "-c", *words] if kind == "CMD-SHELL" else [sys.executable, *words[1:]]
        environment = {"DPCOMP_DATA_DIR": str(self.deployment.data_folder), "PATH": "/usr/bin:/bin"}
        return not subprocess.run(command, env=environment, capture_output=True).returncode


def test_the_services_do_the_work_between_them(tmp_path, table, sandbox):
    needed("PostgreSQL and Redis", services.can_cluster())
    with services.cluster(tmp_path) as servers, contextlib.ExitStack() as held:
        shared = services.variables_of(servers) | {"DPCOMP_PORT": str(services.free_port())}
        names = [name for name, service in SERVICES.items() if "build" in service]
        containers = {name: Container(name, tmp_path, shared) for name in names}

        def up(name):
            assert not containers[name].is_healthy()
            daemon = held.enter_context(containers[name].start())
            daemon.wait_for(f"{name} is healthy", containers[name].is_healthy, pause=0.3)
            return daemon

        url = f"http://127.0.0.1:{shared['DPCOMP_PORT']}"
        site = Site(containers["site"].deployment, up("site"), url, "")
        experiment = site.submit(table, jobs.PLAIN)
        assert WARNING in site.get(f"/experiments/{experiment}/").text
        entered = site.post("/api/v1/algorithms", files={"file": ("mine.py", python())})["id"]

        up("worker")
        up("supervisor").wait_for(
            "the examples are queued",
            lambda: "Flight arrival delays" in site.get("/").text,
            pause=0.5,
        )
        assert jobs.figures(site.finished(experiment)["results"]) == jobs.expected(
            table, jobs.PLAIN
        )
        assert site.get(f"/api/v1/algorithms/{entered}").json()["status"] == "queued"
        assert WARNING in site.get(f"/algorithms/{entered}/").text
        up("sandbox")
        wait_for(
            "the submission is reviewed",
            lambda: site.get(f"/api/v1/algorithms/{entered}").json()["audit"],
            pause=0.5,
        )
        status = site.get("/api/v1/status").json()
        assert (status["workers"], status["sandbox_workers"]) == (3, 1)
        assert status["broker"] == {"kind": "Redis", "answers": True}
        assert re.search(r"GET /api/v1/status 200 \d+ ms", site.daemon.log.read_text())

        kill_all(servers["Redis"].daemon.family())
        assert "The broker does not answer" in site.get("/status/").text
        kill_all(servers["PostgreSQL"].daemon.family())
        assert not containers["site"].is_healthy()
        with requests.Session() as session:
            session.trust_env = False
            for path in ("/healthz", "/", "/api/v1/datasets"):
                assert session.get(url + path).status_code == 503
