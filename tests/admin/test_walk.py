"""From a folder of pictures to a Prolific link and back to results, in Chromium, with a real worker."""

import io
from zipfile import ZipFile

from django.contrib.auth.hashers import PBKDF2PasswordHasher
from playwright.sync_api import expect

from experiments.models import Participant, Study
from stimuli.samples import write_samples
from tests.support.browsing import PATIENCE_MS, complete_study
from tests.support.site import run_site

PID = "5f" * 12


def press(page, name):
    page.get_by_role("button", name=name, exact=True).or_(
        page.get_by_role("link", name=name, exact=True)
    ).click()


def upload_folder(page, folder):
    press(page, "Upload stimuli")
    with page.expect_file_chooser() as chooser:
        press(page, "Choose a folder")
    chooser.value.set_files(folder)
    expect(page.get_by_label("Name")).to_be_empty()
    page.get_by_label("Name").fill("my pictures")
    page.locator("form.df-form button.primary").click()
    page.get_by_text("Stimuli listed").wait_for()


def design_study(page):
    page.get_by_role("link", name="Home").click()
    press(page, "New study")
    page.get_by_label("Short name").fill("first")
    expect(page.get_by_label("Recordings heard alone")).to_be_disabled()
    press(page, "Create the draft")

    press(page, "Edit trials")
    page.get_by_label("Trials", exact=True).fill("2")
    page.get_by_label("Start with the check").check()
    page.get_by_role("button", name="+ Guess at what most people say").first.click()
    page.get_by_role("group", name="Ask crowd_guess").wait_for()
    press(page, "Save")

    press(page, "Edit the factor emotion")
    press(page, "+ Arm")
    expect(page.get_by_label("Name").last).to_be_focused()
    page.keyboard.type("calm")
    press(page, "Save")

    press(page, "Next: recruiting")
    expect(page.get_by_label("What the recruiter calls the id")).to_be_hidden()
    page.get_by_label("Completion code or link").fill("C0DE")
    page.get_by_label("Payment", exact=True).fill("3")
    press(page, "Save and go to the checklist")


def open_and_copy_link(page):
    # The checklist refreshes by itself until the renditions are made.
    press(page, "Open the study")
    press(page, "Open the study")
    press(page, "Copy")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    return page.evaluate("navigator.clipboard.readText()")


def test_a_researcher_goes_from_a_folder_to_results(transactional_db, researcher, page, tmp_path):
    write_samples(tmp_path, pairs=2, width=320, as_stills=True)
    # The server does not know the tests' quick hasher.
    researcher.user.password = PBKDF2PasswordHasher().encode("password", "salt", iterations=1)
    researcher.user.save()
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.set_default_timeout(PATIENCE_MS)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    with run_site() as site:
        page.goto(f"{site}/admin/")
        page.get_by_label("Username").fill("researcher")
        page.locator("[name=password]").fill("password")
        page.keyboard.press("Enter")
        upload_folder(page, tmp_path)
        design_study(page)
        link = open_and_copy_link(page)
        assert link.startswith(f"{site}/s/first/?PROLIFIC_PID={{{{%PROLIFIC_PID%}}}}&STUDY_ID=")

        complete_study(page.context.new_page(), link.replace("{{%PROLIFIC_PID%}}", PID))
        press(page, "Live")
        expect(page.get_by_text("100% of those enrolled")).to_be_visible()
        press(page, "Results")
        press(page, "Export the data")
        with page.expect_download() as download:
            press(page, "Download")
        trials = ZipFile(io.BytesIO(download.value.path().read_bytes())).read("trials.csv")
        press(page, "Build the report")
        with page.expect_popup() as report:
            press(page, "Read")
        expect(report.value.locator("h1")).to_be_visible()

    assert len(trials.splitlines()) == 1 + 3
    assert Participant.objects.get().recruiter_id == PID
    assert [arm["name"] for arm in Study.objects.get().factors[0]["arms"]] == ["control", "anger", "calm"]
    assert errors == []
