"""A site behind a proxy that ends HTTPS."""

import requests

from tests.system.deployment import Deployment
from tests.system.services import free_port

PUBLIC = {"DPCOMP_HTTPS": "yes", "DPCOMP_ALLOWED_HOSTS": "dpcomp.example"}


def test_djangos_deployment_check_is_clean(tmp_path):
    checked = Deployment(tmp_path, PUBLIC).output("check", "--deploy", "--fail-level=WARNING")
    assert "no issues (0 silenced)" in checked


def test_the_proxy_says_who_asked_and_how(tmp_path):
    port = free_port()
    deployment = Deployment(tmp_path, PUBLIC | {"DPCOMP_RATE_LIMITS": "sign-in=1"})
    with (
        deployment.start("serve", "--site-only", f"--port={port}") as site,
        requests.Session() as proxy,
    ):
        site.wait_for(
            "it starts", lambda: "Sign in: https://dpcomp.example/" in site.log.read_text()
        )
        proxy.trust_env = False

        def ask(method, path, visitor="192.0.2.1", scheme="https", host="dpcomp.example"):
            headers = {"Host": host, "X-Forwarded-For": visitor, "X-Forwarded-Proto": scheme}
            address = f"http://127.0.0.1:{port}{path}"
            return proxy.request(method, address, headers=headers, allow_redirects=False)

        assert ask("GET", "/", scheme="http").headers["Location"] == "https://dpcomp.example/"
        assert ask("GET", "/healthz", scheme="http").status_code == 200
        assert ask("GET", "/", host="other.example").status_code == 400
        page = ask("GET", "/accounts/sign-in/")
        assert "Secure" in page.headers["Set-Cookie"]
        assert "max-age" in page.headers["Strict-Transport-Security"]
        visitors = ["192.0.2.1", "192.0.2.1", "192.0.2.2"]
        tries = [ask("POST", "/accounts/sign-in/", visitor).status_code for visitor in visitors]
        assert tries == [403, 429, 403]
