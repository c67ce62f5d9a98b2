"""One code path in two sizes: SQLite and a folder with no settings, PostgreSQL and Redis with two."""

from pathlib import Path

import environ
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
ALLOWED_HOSTS = env.list("DETECTFAKES_HOSTS", default=["localhost", "127.0.0.1", "[::1]"])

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

# Database

database = env.db("DATABASE_URL") if env.str("DATABASE_URL", "") else {}
database.setdefault("ENGINE", "django.db.backends.sqlite3")
database.setdefault("NAME", str(DATA_DIR / "detectfakes.sqlite3"))
database["CONN_MAX_AGE"] = None
if database["ENGINE"].endswith("sqlite3"):
    database["OPTIONS"] = {
        # An acknowledged answer must survive a power cut, which WAL promises only when fully synced.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
    }
DATABASES = {"default": database}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Files

STATIC_URL = "/static/"
STATICFILES_DIRS = [folder / "static" for folder in CHECKOUT_DIRS]
WHITENOISE_USE_FINDERS = True
VIDEO_DIR = DATA_DIR / "videos"
STORAGES = {
    # Sources and exports: never served without a login.
    "default": {
        "BACKEND": "django.core.files.storage.FileSystemStorage",
        "OPTIONS": {"location": DATA_DIR / "private"},
    },
    # Renditions: served to anyone who knows their random names.
    "videos": {"BACKEND": "django.core.files.storage.FileSystemStorage", "OPTIONS": {"location": VIDEO_DIR}},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
FFMPEG_BINARY = env.str("DETECTFAKES_FFMPEG", "")

# Jobs

QUEUE_DIR = DATA_DIR / "queue"
CELERY_BROKER_URL = env.str("REDIS_URL", "") or "filesystem://"
CELERY_BROKER_TRANSPORT_OPTIONS = (
    dict.fromkeys(["data_folder_in", "data_folder_out", "control_folder"], str(QUEUE_DIR))
    if CELERY_BROKER_URL == "filesystem://"
    else {"socket_connect_timeout": 2}
)
# A lost message is sent again from the job's row, so publishing never waits for the broker.
CELERY_TASK_PUBLISH_RETRY = False
CELERY_TASK_IGNORE_RESULT = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
JOB_LEASE_S = env.float("DETECTFAKES_JOB_LEASE_S", 60)

# The participant API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_PERMISSION_CLASSES": [],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "UNAUTHENTICATED_USER": None,
}

# The admin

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
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"
UNFOLD = {
    "SITE_TITLE": "Detect Fakes",
    "SITE_HEADER": "Detect Fakes",
    "SITE_SYMBOL": "masked_transitions",
    "SHOW_VIEW_ON_SITE": False,
    "DASHBOARD_CALLBACK": "detectfakes.admin.home.describe_home",
    "SIDEBAR": {"navigation": "detectfakes.admin.sidebar.list_sections"},
    "STYLES": [f"{STATIC_URL}researchers/{name}.css" for name in ("admin", "forms", "study", "charts")],
    "SCRIPTS": [f"{STATIC_URL}researchers/admin.js"],
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"stderr": {"class": "logging.StreamHandler"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}
