"""Clips go in, a person takes part in Chromium, and the export and a regression come out."""

import csv
import json
import re
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen

import pytest

from tests.support.browsing import complete_study
from tests.support.installations import Installation
from tests.support.services import wait_until
from tests.support.site import ROOT, is_healthy


def install(source, folder):
    """Install the product alone in a new environment, which borrows this one's libraries."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    libraries = "\n".join(path for path in sys.path if path.endswith("site-packages"))
    (next(folder.glob("lib/*/site-packages")) / "libraries.pth").write_text(libraries)
    pip = [folder / "bin/python", "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--no-index", "--ignore-installed", source], check=True)
    return [str(folder / "bin/detectfakes")]


def build_wheel(folder):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True
    )
    return next(folder.glob("*.whl"))


def read_until(process, words):
    printed = ""
    while words not in printed:
        line = process.stdout.readline()
        assert line, printed
        printed += line
    return printed


def read_export(installation, slug, folder):
    """The trials and other answers of the one real participant."""
    installation.run("export_data", slug, "--out", folder, "--personal-data")
    tables = {name: read_rows(folder / f"{name}.csv") for name in ("participants", "trials", "answers")}
    (person,) = (row["participant"] for row in tables.pop("participants") if row["cohort"] != "simulated")
    return ([row for row in rows if row["participant"] == person] for rows in tables.values())


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def name_videos(installation, set_name, folder):
    """A function from a served video's address to its stimulus and transform, going by its bytes."""
    installation.run("export_stimuli", set_name, "--out", folder)
    names = {path.read_bytes(): tuple(path.name.split(".")[:2]) for path in folder.glob("*.mp4")}
    return lambda url: names[urlopen(installation.url + url).read()]


def compare_single(clicked, trials, name_video):
    firsts, updates = ([step for step in clicked if step["kind"] == kind] for kind in ("single", "update"))
    shown = [(*name_video(step["videos"][0]), str(step["answer"]["fake_percent"])) for step in firsts]
    assert shown == [(row["stimulus"], row["transform"], row["fake_percent"]) for row in trials]
    assert [str(step["answer"]["fake_percent"]) for step in updates] == [
        row["updated_fake_percent"] for row in trials
    ]


@pytest.mark.slow
def test_the_demo_from_a_wheel_and_from_git(page, tmp_path):
    demo = Installation(tmp_path / "data", install(build_wheel(tmp_path / "dist"), tmp_path / "wheel"))
    # The first link works as soon as it is printed. The demo is then killed, with two studies still to make.
    with demo.serve(command="demo", stdout=subprocess.PIPE, text=True) as process:
        read_until(process, "/s/demo-single/")
        assert urlopen(f"{demo.url}/s/demo-single/").status == 200
    wait_until(lambda: not is_healthy(demo.url))

    with demo.serve(command="demo", stdout=subprocess.PIPE, text=True) as process:
        password = re.search(r"Password +(\S+)", read_until(process, "All is ready"))[1]
        assert urlopen(f"{demo.url}/s/demo-faces/").status == 200
        name_video = name_videos(demo, "samples", tmp_path / "videos")

        clicked = complete_study(page, f"{demo.url}/s/demo-single/?PROLIFIC_PID=abc")
        assert "simulated" in page.inner_text("main")
        trials, answers = read_export(demo, "demo-single", tmp_path / "single")
        compare_single(clicked, trials, name_video)
        assert [row["is_fake"] == "1" for row in trials] == [
            bool(re.search("swap|check", row["stimulus"])) for row in trials
        ]
        assert (len(trials), [row["value"] or row["text"] for row in answers]) == (
            21,
            ["yes", "I missed the bus.", "1"],
        )

        pairs = [step for step in complete_study(page, f"{demo.url}/s/demo-pairs/") if step["kind"] == "pair"]
        trials, _ = read_export(demo, "demo-pairs", tmp_path / "pairs")
        for step, row in zip(pairs, trials, strict=True):
            left, right = map(name_video, step["videos"])
            assert {left, right} == {(row["stimulus"], row["transform"]), (row["original"], row["transform"])}
            assert row["correct"] == str(
                int("swap" in (left if step["answer"]["choice"] == "left" else right)[0])
            )
        assert sorted(row["transform"] for row in trials) == ["inversion"] * 2 + ["none"] * 8

        page.goto(f"{demo.url}/admin/")
        page.fill("[name=username]", "demo")
        page.fill("[name=password]", password)
        page.click("[type=submit]")
        page.get_by_text("demo-single").first.wait_for()

    demo.program = install(f"git+{ROOT.as_uri()}", tmp_path / "git")
    assert password in demo.run("demo", "--no-serve")
    formula = "accuracy ~ transform + arm_emotion | stimulus"
    result = json.loads(demo.run("regress", "demo-single", formula, "--simulated", "--json"))
    assert (len(result["terms"]), 200 < result["clusters"]["participant"] <= 301) == (4, True)


def test_a_study_on_real_dfdc_clips(installation, reference_dir, page, tmp_path):
    installation.run("import_stimuli", reference_dir / "clips/dfdc", "--set", "dfdc", "--trim-length", 2)
    names = sorted(path.name for path in Path(reference_dir, "clips/dfdc").glob("*.mp4"))
    (predictions := tmp_path / "kaggle.csv").write_text(
        "filename,label\n" + "".join(f"{name},0.{number}5\n" for number, name in enumerate(names))
    )
    installation.run("import_predictions", predictions, "--set", "dfdc", "--model", "made_up")
    options = ["--preset", "paper-single", "--set", "dfdc", "--model", "made_up", "--reveal", "untouched"]
    installation.run("create_study", "real", *options, "--trials", 5, "--admit-anyone", "--open")
    with installation.serve("--no-worker"):
        clicked = complete_study(page, f"{installation.url}/s/real/")
        trials, _ = read_export(installation, "real", tmp_path / "export")
        compare_single(clicked, trials, name_videos(installation, "dfdc", tmp_path / "videos"))
    revealed = {f"{row['stimulus']}.mp4": int(row["model_fake_percent"]) for row in trials}
    assert revealed == {name: 10 * number + 5 for number, name in enumerate(names)}
