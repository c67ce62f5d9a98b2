import pytest
from playwright.sync_api import expect

from experiments.drafts.editing import describe_study, save_study
from experiments.drafts.lifecycle import open_study
from stimuli.models import Rendition
from tests.support.browsing import PATIENCE_MS, write_clips
from tests.support.studies import make_design, make_set_for, make_study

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
def phone(open_page):
    return open_page(viewport={"width": 360, "height": 640}, has_touch=True)


@pytest.fixture
def publish(site):
    """Opens a short study whose clips play, and gives it a `link`."""

    def publish(preset="paper-single", trials=2, clip=(), stimulus_set=None, asks_guess=False, **values):
        study = make_study(
            preset, stimulus_set or make_set_for(preset, pairs=4), trials=trials, draft=True, **values
        )
        if asks_guess:
            *steps, block = describe_study(study)["steps"]
            block["screens"].insert(1, {"name": "guess", "ask": [{"name": "others", "kind": "crowd_guess"}]})
            study = save_study({"steps": [*steps, block]}, study)
        open_study(study, tries_plan=False)
        write_clips(study, **dict(clip))
        study.link = site + study.get_absolute_url()
        return study

    return publish


@pytest.fixture
def publish_design(site):
    """As `publish`, from a study file's steps. Every stimulus is of one medium, with this text."""

    def publish_design(steps, medium="video", text="", clip=(), pairs=4, **values):
        stimulus_set = make_set_for("paper-single", pairs=pairs)
        stimulus_set.stimuli.update(medium=medium)
        Rendition.objects.update(medium=medium, text=text)
        study = make_design(steps, stimulus_set, **values)
        write_clips(study, **dict(clip))
        study.link = site + study.get_absolute_url()
        return study

    return publish_design
