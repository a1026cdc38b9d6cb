"""Submitting a program to the site of this machine's data folder, or to another over HTTP."""

import time
from typing import Any

import click

from dpcomp.bench.programs.package import Package, name_from, open_package
from dpcomp.cli.output import format_option, print_json, print_notes, print_rows, print_table
from dpcomp.errors import InputError
from dpcomp.export import figure_text, share_text
from dpcomp.site import set_up

_POLL_SECONDS = 0.5
_PATIENCE_SECONDS = 60
_QUEUED_NOTE_SECONDS = 15

State = dict[str, Any]


class _LocalSite:
    url = ""

    def submit(self, package: Package, name: str, *, draft: bool) -> State:
        set_up(migrate=True)
        from dpcomp.accounts.access import local_owner
        from dpcomp.experiments.contestants import enter

        return self.state(enter(package, name, local_owner(), draft=draft)[0].pk)

    def state(self, algorithm: int) -> State:
        from dpcomp.catalog.models import Contestant
        from dpcomp.experiments.review_state import describe

        return describe(Contestant.objects.select_related("review").get(pk=algorithm))


class _RemoteSite:
    def __init__(self, url: str, token: str | None) -> None:
        if not (token and token.isascii()):
            raise InputError("Set DPCOMP_TOKEN to a token from your account's page on that site.")
        self.url, self._token = url.rstrip("/"), token.strip()

    def submit(self, package: Package, name: str, *, draft: bool) -> State:
        files = {"file": ("program", package.to_bytes())}
        return self._request("POST", "", files=files, data={"name": name, "draft": draft})

    def state(self, algorithm: int) -> State:
        return self._request("GET", f"/{algorithm}")

    def _request(self, method: str, path: str, **content: Any) -> State:
        import requests  # Other commands need not wait for it.

        try:
            response = requests.request(
                method,
                f"{self.url}/api/v1/algorithms{path}",
                headers={"Authorization": f"Bearer {self._token}"},
                timeout=_PATIENCE_SECONDS,
                **content,
            )
            answer: State = response.json()
        except requests.RequestException as error:
            raise InputError(
                f"No DPComp site answers at {self.url} ({type(error).__name__}). "
                "Give its address, as in --site http://127.0.0.1:8000."
            ) from error
        if not response.ok:
            raise InputError(f"The site refused: {answer.get('detail', response.reason)}")
        return answer


@click.command()
@click.argument("program")
@click.option("--name", help="Default: the file's. A name used before gets a new version.")
@click.option("--draft", is_flag=True, help="Keep it private until you publish it.")
@click.option("--site", metavar="URL", help="Default: the site of this machine's data folder.")
@click.option("--token", envvar="DPCOMP_TOKEN", show_envvar=True, help="Yours, for --site.")
@click.option("--wait/--no-wait", default=True, help="Follow it to its end. Default: wait.")
@format_option
def submit(
    program: str,
    name: str | None,
    draft: bool,
    site: str | None,
    token: str | None,
    wait: bool,
    output_format: str,
) -> None:
    """Submit PROGRAM: a Python file, or a folder or an archive with a dpcomp.toml.

    Published code is public, under the MIT licence. The exit status is 1 if it ends unranked.
    """
    package = open_package(program)
    target = _RemoteSite(site, token) if site else _LocalSite()
    state = target.submit(package, name or name_from(program), draft=draft)
    kind = "a private draft" if state["draft"] else "public, under the MIT licence"
    print_notes([f"Version {state['version']} of {state['name']} is {kind}."])
    print_notes([f"Its page on the site is {target.url}{state['page']}"])
    if wait:
        state = _follow(target, state)
    _print(state, output_format)
    if state["status"] not in ("queued", "running", "ranked"):
        raise click.exceptions.Exit(1)


def _follow(site: _LocalSite | _RemoteSite, state: State) -> State:
    told, started = set(), time.monotonic()
    while True:
        notes = [
            f"{stage['name'].capitalize()}: {stage['outcome'] or 'running.'}"
            for stage in state["stages"]
            if stage["state"] not in ("waiting", "failed")
            and (stage["outcome"] or stage["seconds"])
        ]
        if state["status"] == "queued" and time.monotonic() > started + _QUEUED_NOTE_SECONDS:
            notes.append(
                "It waits for a worker, which dpcomp serve starts. Ctrl-C leaves it queued."
            )
        print_notes(note for note in notes if note not in told)
        told.update(notes)
        if state["status"] not in ("queued", "running"):
            return state
        time.sleep(_POLL_SECONDS)
        state = site.state(state["id"])


def _print(state: State, output_format: str) -> None:
    if output_format == "json":
        print_json(state)
    elif output_format == "csv":
        facts = {key: state[key] for key in ("id", "name", "version", "status", "reason")}
        print_rows([facts | each for each in state["standings"] or [{}]], "csv")
    elif state["standings"]:
        rows = [[each["benchmark"], *_standing(each)] for each in state["standings"]]
        print_table(["benchmark", "standing", ""], rows, "<<<")
        if any(each["unfinished_entries"] for each in state["standings"]):
            print_notes(["Other entries are still being reviewed, so this may change."])
    else:
        for stage in state["stages"]:
            if stage["state"] == "failed":
                print_notes(stage["log"].splitlines())
        print_table([state["status"], state["reason"]], [], "<<")


def _standing(row: State) -> list[str]:
    if "pareto" in row:
        figures = f"phi {share_text(row['phi_mean'])}, AUC {share_text(row['membership_auc'])}"
        return [f"{'in' if row['pareto'] else 'outside'} the Pareto set", figures]
    rank = f"rank {row['rank']} of {row['ranked_entries']}{', tied' * row['tied']}"
    return [rank, f"regret {figure_text(row['regret'])}"]
