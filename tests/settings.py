"""The product's settings, pointed at a throwaway folder and, on request, a throwaway PostgreSQL."""

import atexit
import os
import shutil
import tempfile
from contextlib import ExitStack

from tests.support.services import run_postgres

folder = tempfile.mkdtemp(prefix="detectfakes-test-")
atexit.register(shutil.rmtree, folder, ignore_errors=True)
for name in ("DATABASE_URL", "REDIS_URL", "DETECTFAKES_SECRET_KEY"):
    os.environ.pop(name, None)
# The tests start hundreds of processes, and each would compile the whole product again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# Prolific is off, here and in every process that a test starts, unless a test names its stand-in.
os.environ.update(DETECTFAKES_PROLIFIC_URL="", PROLIFIC_TOKEN="")
# Playwright's event loop shares a thread with the tests, which Django would otherwise refuse.
os.environ.update(DETECTFAKES_DATA_DIR=folder, DJANGO_ALLOW_ASYNC_UNSAFE="1")

if os.environ.get("DETECTFAKES_TEST_DATABASE") == "postgresql":
    services = ExitStack()
    atexit.register(services.close)
    os.environ["DATABASE_URL"] = services.enter_context(run_postgres(is_durable=False)).url

from detectfakes.settings import *  # noqa: E402, F403
from detectfakes.settings import DATABASES, QUEUE_DIR, VIDEO_DIR  # noqa: E402

if "DATABASE_URL" not in os.environ:
    # A file, so that threads and server processes can share it.
    DATABASES["default"]["TEST"] = {"NAME": f"{folder}/test.sqlite3"}
VIDEO_DIR.mkdir()
QUEUE_DIR.mkdir()
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Otherwise every test client would first list all the static files.
WHITENOISE_AUTOREFRESH = True
