"""Django's settings. `start.open_site` puts a command's options in the environment, so workers inherit them."""

import os
from pathlib import Path
from urllib.parse import urlsplit

import dj_database_url

from grader.version import fingerprint
from grader.web import data, sections

COURSE_FILE = Path(os.environ.get("GRADER_COURSE", "course.yaml")).absolute()
DATA_FOLDER = Path(os.environ.get("GRADER_DATA") or COURSE_FILE.parent / data.DEFAULT).absolute()
SITE_URL = os.environ.get("GRADER_URL") or data.read(DATA_FOLDER, data.ADDRESS) or "http://127.0.0.1:8000"
"""Without a last slash. Links are made from this, never from a request's Host header."""
DEMO = bool(os.environ.get("GRADER_DEMO"))

_url = urlsplit(SITE_URL)
_secure = _url.scheme == "https"
_host = f"[{_url.hostname}]" if ":" in (_url.hostname or "") else _url.hostname

DEBUG = False
SECRET_KEY = data.read(DATA_FOLDER, data.SECRET)
ALLOWED_HOSTS = ["*"] if os.environ.get("GRADER_ANY_HOST") else [_host, "127.0.0.1", "localhost", "[::1]"]
ROOT_URLCONF = "grader.web.urls"
INSTALLED_APPS = [
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_ace",
    "grader.web",
    *(f"grader.web.{name}" for name in sections.NAMES),
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "grader.web.middleware.Visits",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
TEMPLATES = [
    {"BACKEND": "django.template.backends.jinja2.Jinja2", "OPTIONS": {"environment": "grader.web.pages.environment"}}
]

if os.environ.get("DATABASE_URL") and not DEMO:
    _database = dict(dj_database_url.config())
else:
    _database = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": str(DATA_FOLDER / data.DATABASE),
        "OPTIONS": {
            # A transaction that first reads and then writes would otherwise fail at once when another process writes.
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            # FULL: a submission that was acknowledged also survives a power cut.
            # secure_delete: erasing a student could not reach what their earlier drafts and jobs left in free pages.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
        },
    }
DATABASES = {"default": _database | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

USE_TZ = True
TIME_ZONE = "UTC"
LANGUAGE_CODE = "nl"
LANGUAGES = [("nl", "Nederlands"), ("en", "English")]

# The address changes with the installed code, so a browser may keep these files for good.
STATIC_URL = f"/static/{fingerprint('web', 'report').partition('+')[2]}/"
STATICFILES_DIRS = [("report", str(sections.HOME.parent / "report" / "static"))]
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 365 * 24 * 3600
WHITENOISE_ALLOW_ALL_ORIGINS = False

# Browsers share cookies between the ports of a host, so two courses on one machine need names of their own.
_suffix = f"-{_url.port}" if _url.port else ""
_prefix = "__Host-" if _secure else ""
SESSION_COOKIE_NAME = f"{_prefix}session{_suffix}"
SESSION_COOKIE_AGE = 30 * 24 * 3600
CSRF_COOKIE_NAME = f"{_prefix}csrftoken{_suffix}"
CSRF_TRUSTED_ORIGINS = [SITE_URL]
CSRF_FAILURE_VIEW = "grader.web.errors.stale_form"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _secure
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if _secure else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = _secure
# The path of a personal link is a secret, so it must not travel in a Referer header, not even to this site's proxy.
SECURE_REFERRER_POLICY = "strict-origin"
# Browsers only honour it on https and on loopback, and log an error elsewhere.
SECURE_CROSS_ORIGIN_OPENER_POLICY = "same-origin" if _secure else None
# Each route states its own limit.
DATA_UPLOAD_MAX_MEMORY_SIZE = None

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": "grader.web.logs.WithoutSecrets", "fmt": "%(asctime)s %(levelname)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "grader": {"level": "INFO"},
        "django": {"handlers": [], "level": "ERROR"},
        "django.security.DisallowedHost": {"level": "CRITICAL"},
        "waitress.queue": {"level": "ERROR"},
    },
}
