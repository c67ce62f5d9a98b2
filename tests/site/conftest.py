import pytest
from playwright.sync_api import expect

from tests.support.browsing import PATIENCE_MS, write_clips
from tests.support.studies import make_set, make_study

expect.set_options(timeout=PATIENCE_MS / 2)


@pytest.fixture
def open_page(browser):
    """Opens a page with its own storage. A script error or a breach of the security policy fails the test."""
    contexts, errors = [], []

    def open_page(**options):
        # Small, since every frame is drawn in software.
        context = browser.new_context(**{"viewport": {"width": 560, "height": 520}} | options)
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda error: errors.append(error.error))
        context.on("console", lambda line: "Security Policy" in line.text and errors.append(line.text))
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def page(open_page):
    return open_page()


@pytest.fixture
def publish(site):
    """Opens a short study whose clips play, and gives it a `link`."""

    def publish(preset="paper-single", trials=2, clip=(), stimulus_set=None, **values):
        study = make_study(preset, stimulus_set or make_set(pairs=4), trials=trials, **values)
        write_clips(study, **dict(clip))
        study.link = site + study.get_absolute_url()
        return study

    return publish
