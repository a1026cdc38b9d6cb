"""Django's settings. `docs/running.md` lists the environment variables."""

import contextlib
import logging
import os
import re
import secrets
import tempfile
from importlib.util import find_spec
from pathlib import Path

import dj_database_url

from dpcomp.errors import InputError
from dpcomp.folders import data_folder
from dpcomp.tables.limits import MAX_COLUMNS

_PACKAGE = Path(__file__).parent.parent

DATA_DIR = data_folder()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)


def _stored_secret() -> str:
    path = DATA_DIR / "secret-key"
    if not path.exists():
        # Linking a finished file lets processes that start together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=DATA_DIR) as draft:
            print(secrets.token_urlsafe(48), file=draft, flush=True)
            with contextlib.suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()


SECRET_KEY = os.environ.get("DPCOMP_SECRET_KEY") or _stored_secret()
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
ALLOWED_HOSTS += os.environ.get("DPCOMP_ALLOWED_HOSTS", "").replace(",", " ").split()

REDIS_URL = os.environ.get("REDIS_URL")


def _positive(name: str, default: float) -> float:
    with contextlib.suppress(ValueError):
        if (number := float(os.environ.get(name) or default)) > 0:
            return number
    raise InputError(f"{name} must be a number, such as {default:g}.")


LEASE_SECONDS = _positive("DPCOMP_LEASE_SECONDS", 15)
BUILT_IN_SECONDS = _positive("DPCOMP_BUILT_IN_SECONDS", 600)
# The same however slow a program is, or slowness would buy it a weaker test.
AUDIT_EFFORT = _positive("DPCOMP_AUDIT_EFFORT", 2)


def _switch(name: str, *, default: bool) -> bool:
    words = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}
    if (text := os.environ.get(name, "").strip().lower()) and text not in words:
        raise InputError(f"{name} must be yes or no, not “{text}”.")
    return words.get(text, default)


def _items(name: str) -> list[str]:
    return os.environ.get(name, "").lower().replace(",", " ").split()


QUEUES = _items("DPCOMP_QUEUES") or ["trials", "sandbox"]
if not set(QUEUES) <= {"trials", "sandbox"}:
    raise InputError("The queues are trials and sandbox. Choose one, or both.")

RATE_LIMITS = {"sign-in": 10, "uploads": 60, "compute": 240, "previews": 600}
for _kind, _, _most in (item.partition("=") for item in _items("DPCOMP_RATE_LIMITS")):
    if _kind not in RATE_LIMITS or not _most.isdecimal():
        raise InputError(
            f"Give DPCOMP_RATE_LIMITS as in uploads=100,compute=0, for {', '.join(RATE_LIMITS)}."
        )
    RATE_LIMITS[_kind] = int(_most)

QUOTAS = {"hours": 4.0, "trials": 250_000, "gigabytes": 2}
for _kind, _, _most in (item.partition("=") for item in _items("DPCOMP_QUOTAS")):
    if _kind not in QUOTAS or not _most.replace(".", "", 1).isdecimal():
        raise InputError(f"Give DPCOMP_QUOTAS as in hours=8,gigabytes=0, for {', '.join(QUOTAS)}.")
    QUOTAS[_kind] = float(_most)

HTTPS = _switch("DPCOMP_HTTPS", default=False)
PUBLIC_HOST = [*_items("DPCOMP_ALLOWED_HOSTS"), "localhost"][0]
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = HTTPS
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = HTTPS
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if HTTPS else 0
SECURE_REDIRECT_EXEMPT = ["^healthz$"]

TRUST_SUBMISSIONS = _switch("DPCOMP_TRUST_SUBMISSIONS", default=False)
# Where code may run outside a sandbox, an account is the run of the machine.
SIGN_UP = _switch("DPCOMP_SIGN_UP", default=not TRUST_SUBMISSIONS)

_EMBEDDED = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "dpcomp.sqlite3"}
_url = os.environ.get("DATABASE_URL")
try:
    DATABASES = {"default": dict(dj_database_url.parse(_url)) if _url else _EMBEDDED}
except ValueError:
    raise InputError("Give DATABASE_URL as in postgres://user:password@host/name.") from None
DATABASES["default"] |= {"CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}
if "postgresql" in str(DATABASES["default"]["ENGINE"]):
    from dpcomp.site import postgres

    postgres.configure(DATABASES["default"])
if DATABASES["default"]["ENGINE"] == _EMBEDDED["ENGINE"]:
    # A deferred transaction that later writes fails at once, where an immediate one waits its turn.
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL;PRAGMA synchronous=NORMAL",
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "ninja",  # As an app it serves Swagger UI from its own files, and not from another host.
    "dpcomp.accounts",
    "dpcomp.catalog",
    "dpcomp.experiments",
    "dpcomp.contests",
    "dpcomp.explorer",
    "dpcomp.dashboard",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "dpcomp.site.request_log.log_requests",
    "dpcomp.site.security_policy.add_policy_header",
    "dpcomp.site.refusals.RefuseWithoutStorage",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "dpcomp.site.limits.enforce_limits",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "dpcomp.site.stale.stale_pages",
    "dpcomp.site.races.RepeatAfterRace",
]
# A form may tick every column of the widest table, and carry a taxonomy that escaping has tripled.
DATA_UPLOAD_MAX_NUMBER_FIELDS = MAX_COLUMNS + 1000
DATA_UPLOAD_MAX_MEMORY_SIZE = 2**23
ROOT_URLCONF = "dpcomp.site.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_PACKAGE / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

# Scripts are served straight from the installed packages, so there is nothing to collect.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
_plotly = find_spec("plotly")
assert _plotly and _plotly.origin
STATICFILES_DIRS = [_PACKAGE / "static", ("plotly", Path(_plotly.origin).parent / "package_data")]

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "home"
# Browsers share cookies among all ports of localhost, where other Django sites may run.
SESSION_COOKIE_NAME = "dpcomp_session"
CSRF_COOKIE_NAME = "dpcomp_csrf"

USE_I18N = False
TIME_ZONE = "UTC"


def _tidy(record: logging.LogRecord) -> bool:
    """A sign-in link still works once followed, and a refused request needs no traceback."""
    if record.name.startswith("django.security."):
        record.exc_info = None
    record.msg, record.args = re.sub(r"(?<=/sign-in/)\S+", "…", record.getMessage()), None
    return True


_LEVEL = os.environ.get("DPCOMP_LOG_LEVEL", "").strip().upper() or "WARNING"
if _LEVEL not in ("DEBUG", "INFO", "WARNING", "ERROR"):
    raise InputError("DPCOMP_LOG_LEVEL must be debug, info, warning or error.")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "filters": {"links": {"()": "django.utils.log.CallbackFilter", "callback": _tidy}},
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": "plain", "filters": ["links"]}
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "dpcomp": {"level": _LEVEL},
        "django.request": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
    },
}
