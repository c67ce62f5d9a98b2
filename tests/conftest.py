import gc
import os
import shutil
from pathlib import Path

import pytest
from django.core.cache import cache
from hypothesis import settings as hypothesis_settings

from tests.support.services import find_postgres_programs, run_postgres, run_redis
from tests.support.site import run_site

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50)
hypothesis_settings.load_profile("seeded")

CHROMIUM_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
# Each new context would otherwise load two hidden pages of the address bar.
CHROMIUM_FLAGS += ["--disable-gpu", "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("django_db") or "django_db_setup" in item.fixturenames:
            item.add_marker("database")
    # As in the product's own processes: sweeping the loaded libraries for garbage would add a tenth.
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs everything, so there a skip means that something went untested."""
    report = yield
    if report.skipped and os.environ.get("DETECTFAKES_FORBID_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"A skip is a failure here. {report.longrepr[2]}"
    return report


@pytest.fixture(autouse=True)
def forget_enrolment_counts():
    cache.clear()


@pytest.fixture(autouse=True)
def spare_child_processes_a_database(monkeypatch):
    """One that loads the tests' settings would start a PostgreSQL of its own."""
    monkeypatch.delenv("DETECTFAKES_TEST_DATABASE", raising=False)


def require(found, name):
    return found or pytest.skip(f"{name} is not installed")


@pytest.fixture(scope="session")
def reference_dir():
    """The folder of real clips and the paper's data, which cannot be shipped."""
    return Path(
        os.environ.get("DETECTFAKES_REFERENCE_DIR") or pytest.skip("DETECTFAKES_REFERENCE_DIR is unset")
    )


@pytest.fixture
def postgres():
    require(find_postgres_programs(), "PostgreSQL")
    with run_postgres() as server:
        yield server


@pytest.fixture
def redis():
    require(shutil.which("redis-server"), "Redis")
    with run_redis() as server:
        yield server


@pytest.fixture(scope="session")
def web_server(django_db_setup):
    with run_site("--no-worker") as url:
        yield url


@pytest.fixture
def site(web_server, transactional_db):
    """The address of a real server, without a worker, on the test's database."""
    return web_server


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    # The shell is the same engine with no window around it. With these flags it halves a test's cost.
    programs = map(shutil.which, ["chromium-headless-shell", "chromium", "chromium-browser"])
    program = require(next(filter(None, programs), None), "Chromium")
    flags = ["--in-process-gpu", "--disable-gpu-compositing"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS + flags)


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()
