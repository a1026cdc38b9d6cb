"""The `dpcomp` command with a data folder of its own, and the site that it serves."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import psutil
import requests

from tests.system.processes import PATIENCE_SECONDS, Daemon, running

# The caller's own site, and the checkout, must stay out of reach.
_NOT_INHERITED = ("DPCOMP_", "DJANGO_", "DATABASE_URL", "REDIS_URL", "PG", "PYTHONPATH")
# Or each of the many processes would compile DPComp's source again.
_NOT_INHERITED += ("PYTHONDONTWRITEBYTECODE",)
_INSTALLED = Path(sys.executable).with_name("dpcomp")


@dataclass
class Deployment:
    folder: Path
    variables: Mapping[str, str] = field(default_factory=dict)
    program: Path = _INSTALLED

    @property
    def data_folder(self) -> Path:
        return self.folder / "data"

    def run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [self.program, *arguments],
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
            **self._surroundings(),
        )

    def output(self, *arguments: str) -> str:
        finished = self.run(*arguments)
        assert finished.returncode == 0, finished.stderr
        return finished.stdout

    def start(self, *arguments: str) -> AbstractContextManager[Daemon]:
        log = self.folder / f"{arguments[0]}.log"
        return running([self.program, *arguments], log, **self._surroundings())

    @contextmanager
    def serve(self, workers: int | None, port: int = 0) -> Iterator["Site"]:
        """With `workers=None`, the site alone, which queues no examples."""
        company = "--site-only" if workers is None else f"--workers={workers}"
        with self.start("serve", f"--port={port}", company) as daemon:
            link = daemon.wait_for(
                "the sign-in link shows",
                lambda: re.search(r"Sign in: ((http://[^/]+)\S+)\n", daemon.log.read_text()),
            )
            yield Site(self, daemon, url=link[2], sign_in_link=link[1])

    @contextmanager
    def serve_on_demand(self, workers: int = 1) -> Iterator["Site"]:
        """A site whose workers do only what is asked. A whole one keeps them busy for minutes."""
        with self.serve(None) as site, self.start("worker", f"--workers={workers}"):
            yield site

    def _surroundings(self) -> dict[str, Any]:
        kept = {k: v for k, v in os.environ.items() if not k.startswith(_NOT_INHERITED)}
        own = {"DPCOMP_DATA_DIR": str(self.data_folder), **self.variables}
        return {"cwd": self.folder, "env": kept | own}


@dataclass
class Site:
    deployment: Deployment
    daemon: Daemon
    url: str
    sign_in_link: str

    def get(self, path: str, **options: Any) -> requests.Response:
        return self._request(_session(), "GET", path, **options)

    def post_form(self, path: str, data: Mapping[str, Any], **options: Any) -> str:
        """Submit a form as the owner, and return the path that it leads to."""
        fields = {"csrfmiddlewaretoken": self.owner.cookies["dpcomp_csrf"], **data}
        response = self._request(
            self.owner, "POST", path, data=fields, allow_redirects=False, **options
        )
        return response.headers["Location"]

    def submit(self, file: Path, options: Mapping[str, str]) -> int:
        """Start an experiment through the API."""
        files = {"file": (file.name, file.read_bytes())}
        return int(self.post("/api/v1/datasets", data=options, files=files)["experiment"])

    def get_own(self, path: str, **options: Any) -> requests.Response:
        """As the owner, who also sees what is private."""
        return self._request(self.owner, "GET", path, **options)

    def post(self, path: str, **options: Any) -> Any:
        """Call the API as the owner."""
        headers = {"Authorization": f"Bearer {self.token}"}
        return self._request(_session(), "POST", path, headers=headers, **options).json()

    def state(self, experiment: int) -> Any:
        return self.get(f"/api/v1/experiments/{experiment}").json()

    def finished(self, experiment: int) -> Any:
        self.daemon.wait_for(
            "the experiment ends",
            lambda: self.state(experiment)["status"] not in ("queued", "running"),
            pause=0.3,
        )
        state = self.state(experiment)
        assert (state["status"], state["trials_done"]) == ("done", state["trials_total"])
        return state

    def celery_processes(self) -> tuple[psutil.Process, psutil.Process]:
        """The quick lane's Celery parent and its pool child, on a site with one worker."""
        (parent,) = (each for each in self.daemon.process.children() if "quick" in each.cmdline())
        (child,) = parent.children()
        return parent, child

    @cached_property
    def token(self) -> str:
        if not self.sign_in_link:
            return self.deployment.output("token").strip()
        # The account page is far quicker than another process.
        ticket = re.findall(r'name="ticket" value="([^"]+)"', self.get_own("/accounts/").text)
        fields = {"csrfmiddlewaretoken": self.owner.cookies["dpcomp_csrf"], "ticket": ticket}
        page = self._request(self.owner, "POST", "/accounts/", data=fields).text
        return str(re.findall(r'id="new-token">([^<]+)', page)[0])

    @cached_property
    def owner(self) -> requests.Session:
        session = _session()
        self._request(session, "GET", self.sign_in_link.removeprefix(self.url))
        return session

    def _request(
        self, session: requests.Session, method: str, path: str, **options: Any
    ) -> requests.Response:
        response = session.request(method, self.url + path, timeout=PATIENCE_SECONDS, **options)
        assert response.ok, f"{method} {path}: {response.status_code} {response.text[:2000]}"
        return response


def _session() -> requests.Session:
    session = requests.Session()
    session.trust_env = False  # A proxy cannot reach this machine's loopback.
    return session
