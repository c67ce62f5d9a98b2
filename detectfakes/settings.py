"""One code path in two sizes: SQLite and a folder with no settings, PostgreSQL and Redis with two."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured
from django.utils.functional import lazy

from detectfakes.secret import read_or_create_secret

env = environ.Env()

PACKAGE_DIR = Path(__file__).resolve().parent
# A wheel holds templates and static files inside the package, where Django finds them by itself.
CHECKOUT_DIRS = [] if (PACKAGE_DIR / "templates").is_dir() else [PACKAGE_DIR.parent]
DATA_DIR = Path(env.str("DETECTFAKES_DATA_DIR", "detectfakes-data")).resolve()

# Lazy, so that asking for help creates no folder.
SECRET_KEY = env.str("DETECTFAKES_SECRET_KEY", "") or lazy(read_or_create_secret, str)(DATA_DIR)
DEBUG = False

# The address that people use. With https, cookies and redirects insist on it.
SITE_URL = env.str("DETECTFAKES_URL", "").rstrip("/")
if SITE_URL and not SITE_URL.startswith(("http://", "https://")):
    raise ImproperlyConfigured("DETECTFAKES_URL must start with https:// or http://.")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *filter(None, [urlsplit(SITE_URL).hostname])]
CSRF_TRUSTED_ORIGINS = [SITE_URL] if SITE_URL else []
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SITE_URL.startswith("https://")
SECURE_REDIRECT_EXEMPT = ["^healthz$"]
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if SECURE_SSL_REDIRECT else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = SECURE_SSL_REDIRECT
TRUSTED_PROXIES = env.list("DETECTFAKES_TRUSTED_PROXIES", default=[])

INSTALLED_APPS = [
    "detectfakes",
    "analysis",
    "experiments",
    "stimuli",
    "unfold",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "axes",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "detectfakes.middleware.content_security_policy",
    "detectfakes.middleware.participant_shortcut",
    # The rest run for the admin alone.
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "detectfakes.middleware.refuse_strangers_uploads",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "detectfakes.urls"
WSGI_APPLICATION = "detectfakes.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [folder / "templates" for folder in CHECKOUT_DIRS],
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
TIME_ZONE = "UTC"
LANGUAGE_CODE = "en"
LOCALE_PATHS = [DATA_DIR / "locale"]

# Database

database = env.db("DATABASE_URL") if env.str("DATABASE_URL", "") else {}
database.setdefault("ENGINE", "django.db.backends.sqlite3")
database.setdefault("NAME", str(DATA_DIR / "detectfakes.sqlite3"))
database["CONN_MAX_AGE"] = None
if database["ENGINE"].endswith("sqlite3"):
    database["OPTIONS"] = {
        # An acknowledged answer must survive a power cut, which WAL promises only when fully synced.
        # On macOS only fullfsync reaches past the drive's cache.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA fullfsync=ON;"
        " PRAGMA secure_delete=ON",
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
    }
else:
    database["OPTIONS"] = {"connect_timeout": 5, **database.get("OPTIONS", {})}
DATABASES = {"default": database}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Files

STATIC_URL = "/static/"
STATICFILES_DIRS = [folder / "static" for folder in CHECKOUT_DIRS]
WHITENOISE_USE_FINDERS = True
VIDEO_DIR = DATA_DIR / "videos"
RENDITION_LENGTH = "stimuli.lengths.find_served_length"
STORAGES: dict[str, Any] = {
    # Sources and exports: never served without a login.
    "default": {
        "BACKEND": "detectfakes.storage.SyncedStorage",
        "OPTIONS": {"location": DATA_DIR / "private"},
    },
    # Renditions: served to anyone who knows their random names.
    "videos": {"BACKEND": "detectfakes.storage.SyncedStorage", "OPTIONS": {"location": VIDEO_DIR}},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if bucket := env.str("DETECTFAKES_S3_BUCKET", ""):
    # The endpoint and the keys come from the usual AWS_* variables.
    for alias, folder in (("default", "private"), ("videos", "videos")):
        options = {"bucket_name": bucket, "location": folder, "file_overwrite": False}
        options["max_memory_size"] = 16 * 2**20  # A larger file is read through the temporary folder.
        STORAGES[alias] = {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options}
DATA_UPLOAD_MAX_NUMBER_FILES = 500
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000  # The editor's form for a questionnaire of 200 asks.
FFMPEG_BINARY = env.str("DETECTFAKES_FFMPEG", "")

# Jobs

QUEUE_DIR = DATA_DIR / "queue"
CELERY_BROKER_URL = env.str("REDIS_URL", "") or "filesystem://"
if CELERY_BROKER_URL == "filesystem://":
    CELERY_BROKER_TRANSPORT = "detectfakes.folder_queue:Transport"
else:
    CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_connect_timeout": 2, "max_retries": 0}
# Rendering and scoring can take hours, so they have a queue and a worker of their own.
MEDIA_QUEUE, MEDIA_TASKS = "media", "stimuli."
CELERY_TASK_ROUTES = {f"{MEDIA_TASKS}*": {"queue": MEDIA_QUEUE}}
# A lost message is sent again from the job's row, so publishing never waits for the broker.
CELERY_TASK_PUBLISH_RETRY = False
CELERY_TASK_IGNORE_RESULT = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
JOB_LEASE_S = env.float("DETECTFAKES_JOB_LEASE_S", 30)

# The participant API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_PERMISSION_CLASSES": [],
    "DEFAULT_PARSER_CLASSES": [],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "UNAUTHENTICATED_USER": None,
    # An error may quote half of a surrogate pair, which only an escape can carry.
    "UNICODE_JSON": False,
}
ENROLMENTS_PER_MINUTE = env.int("DETECTFAKES_ENROLMENTS_PER_MINUTE", 600)
# It is called only with a researcher's token, and never if this is set to nothing.
PROLIFIC_URL = env.str("DETECTFAKES_PROLIFIC_URL", "https://api.prolific.com")
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 20_000},
    }
}

# The admin

# Named, since the checklist and opening, which call them, lie below the app that reads formulas.
FORMULA_PARSER = "analysis.regression.formula.parse_formula"
PLAN_TRIER = "analysis.launch.try_plans"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}"}
    for name in ("MinimumLengthValidator", "CommonPasswordValidator")
]
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = 0.25
AXES_RESET_ON_SUCCESS = True
AXES_VERBOSE = False
AXES_ENABLE_ADMIN = False
CSRF_FAILURE_VIEW = "detectfakes.error_pages.show_stale_form"
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"
UNFOLD = {
    "SITE_TITLE": "Detect Fakes",
    "SITE_HEADER": "Detect Fakes",
    "SITE_SYMBOL": "masked_transitions",
    "SITE_FAVICONS": [{"rel": "icon", "href": f"{STATIC_URL}site/icon.svg"}],
    "SHOW_VIEW_ON_SITE": False,
    "DASHBOARD_CALLBACK": "experiments.admin.home.describe_home",
    "SIDEBAR": {"navigation": "detectfakes.admin.sidebar.list_sections"},
    "STYLES": [
        f"{STATIC_URL}researchers/{name}.css" for name in ("admin", "forms", "study", "design", "charts")
    ],
    "SCRIPTS": [f"{STATIC_URL}researchers/{name}.js" for name in ("admin", "forms")],
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"stderr": {"class": "logging.StreamHandler"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}, "kombu.connection": {"level": "ERROR"}},
}
