"""A host and three entrants walk a whole contest, on a real site with a real sandbox."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.contests.support import HIDDEN, HONEST, MEMORISER, NOISY, ONLY_1D, PRINTER, PUBLIC, table
from tests.programs.support import python
from tests.system import browser

VARIABLES = {"DPCOMP_SECRET_KEY": "for tests", "DPCOMP_AUDIT_EFFORT": "0.06"}
SECRETS = ["sealed", "7001", "7,001", "7002."]


def host(page, site, folder):
    for name, counts in (("open.csv", PUBLIC), ("sealed.csv", HIDDEN)):
        (folder / name).write_bytes(table(counts))
        browser.upload(page, site, folder / name)
    page.get_by_role("link", name="Contests").click()
    page.get_by_role("link", name="Host a contest").click()
    page.get_by_role("link", name="Define a benchmark").click()
    page.get_by_label("Its name").fill("wards-v1")
    page.get_by_role("group", name="Public data").get_by_label("open.csv").check()
    page.get_by_role("group", name="Hidden data").get_by_label("sealed.csv").check()
    page.get_by_label("Options").fill("--columns ward --domain 4")
    page.get_by_label("Epsilons").fill("1")
    page.get_by_label("Trials").fill("10")
    page.get_by_role("button", name="Define it", exact=True).click()
    page.get_by_role("link", name="Host a contest on it").click()
    page.get_by_label("Title").fill("Wards")
    page.get_by_label("Accuracy target").fill("10")
    page.get_by_label("Closes").fill(f"{datetime.now(UTC) + timedelta(days=1):%Y-%m-%dT%H:%M}")
    page.get_by_role("button", name="Host it").click()
    page.wait_for_url("**/contests/1/")


def join(page, site, name):
    page.goto(f"{site.url}/contests/1/")
    page.get_by_role("link", name="Sign in to enter").click()
    page.get_by_role("link", name="Create an account").click()
    page.get_by_label("Username").fill(name)
    for field in page.locator("[type=password]").all():
        field.fill("plum harbour 41")
    page.get_by_role("button", name="Create the account").click()
    page.wait_for_url("**/contests/1/")


def enter(page, name, content):
    file = {"name": name, "mimeType": "text/plain", "buffer": content}
    page.get_by_label("Your program").set_input_files(file)
    page.get_by_role("button", name="Enter").click()


def shown_to(page, site):
    """The pages that might tell of a program's input."""
    own = [f"/algorithms/{n}/{end}" for n in (1, 2, 3, 4) for end in ("", "review")]
    others = ["/contests/1/", "/api/v1/contests/1", "/leaderboards/wards-v1/", "/status/"]
    others += ["/benchmarks/wards-v1.json", "/explore/results.csv", "/experiments/", "/"]
    return " ".join(page.request.get(site.url + each).text() for each in own + others)


def test_a_contest_from_its_start_to_its_frozen_result(deploy, sandbox, chromium, tmp_path):
    alice, bob, carol = (browser.new_page(chromium) for _ in range(3))
    with deploy("embedded", **VARIABLES) as deployment, deployment.serve(None) as site:
        host(alice, site, tmp_path)
        join(bob, site, "bob")
        join(carol, site, "carol")
        with deployment.start("worker", "--workers=2"):
            enter(bob, "memoriser.py", MEMORISER)
            enter(carol, "honest.py", HONEST)
            enter(carol, "blunt.py", python(f"return {NOISY} + 50", ONLY_1D))
            bob.locator("#own [data-state=scored]").wait_for()
            expect(carol.locator("#own [data-state=scored]")).to_have_count(2)
        expect(carol.locator("#own li", has_text="Final entry")).to_contain_text("blunt")
        carol.locator("#own li", has_text="honest").get_by_role("button").click()
        expect(carol.locator("#own li", has_text="Final entry")).to_contain_text("honest")
        expect(carol.locator("#public tbody tr").first).to_contain_text("memoriser by bob")
        expect(carol.locator("#public a")).to_have_text(["honest", "blunt"])
        join(dave := browser.new_page(chromium), site, "dave")
        enter(dave, "printer.py", PRINTER)
        dave.locator("#own").wait_for()

        # The closing time comes while no worker runs, and the first to start is stopped again.
        with closing(sqlite3.connect(next(deployment.data_folder.glob("*.sqlite3")))) as db, db:
            db.execute("UPDATE contests_contest SET closes = datetime('now')")
        enter(carol, "late.py", HONEST + b"# late")
        expect(carol.locator(".errorlist")).to_contain_text("This contest closed at")
        with deployment.start("worker", "--workers=2"):
            dave.locator("#own [data-state=scored]").wait_for()
        with deployment.start("worker", "--workers=2"):
            dave.locator("#boards[data-status=decided]").wait_for()
        result = site.get("/api/v1/contests/1").json()
        final = [(x["entrant"], x["rank"], x["meets_target"]) for x in result["final"]]
        assert final == [("carol", 1, True), ("bob", 2, False), ("dave", None, None)]
        assert result["public"][0]["algorithm"] == "memoriser"
        seen = shown_to(dave, site) + shown_to(carol, site)
        assert "printer" in seen
        assert [each for each in SECRETS if each in seen] == []
        with deployment.start("worker", "--workers=1"):
            dave.reload()
            dave.locator("#final").get_by_role("link", name="honest").click()
        assert site.get("/api/v1/contests/1").json() == result
