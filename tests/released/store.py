"""Stores a release's data for later releases to open: `python -m tests.released.store 0.2`."""

import base64
import io
import json
import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import django
import yaml
from PIL import Image

# Each preset's set, its trials in a block, and how many steps its scripted person has answered.
DESIGNS = {
    "faces": ("images", 3, 4),
    "speech": ("sounds", 2, 2),
    "survey": ("texts", 3, 6),
    "follow-up": ("images", 2, 9),
    "modalities": ("clips", 2, 2),
    "advice": ("images", 3, 3),
}
LABELS = ("real", "fake")
# Only an id of Prolific's shape earns a bonus unreviewed.
PAID_ID = "0" * 23 + "1"


def write_square(file, number):
    Image.new("RGB", (64, 64), (20 * number, 80, 200)).save(file, "PNG")


def write_sources(folder):
    from stimuli.samples import write_samples
    from tests.support.sounds import make_speech
    from tests.support.videos import make_video

    write_samples(folder / "samples", pairs=2, seconds=0.25, width=160)
    for number in range(12):
        label = LABELS[number % 2]
        for medium in ("images", "texts"):
            (folder / medium / label).mkdir(parents=True, exist_ok=True)
        write_square(folder / f"images/{label}/square{number}.png", number)
        (folder / f"texts/{label}/note{number}.txt").write_text(f"This is generated note {number}.")
        make_speech(folder / f"sounds/{label}/noise{number}.wav", seconds=0.3, seed=number)
    rows = ["file,label,transcript"]
    for number in range(6):
        make_video(folder / f"clips/box{number}.mp4", "-f", "lavfi", "-i", f"sine={300 + 50 * number}:d=0.4")
        rows.append(f"box{number}.mp4,{LABELS[number % 2]},These are the generated words of clip {number}.")
    (folder / "clips/manifest.csv").write_text("\n".join(rows))


def edit_study(installation, slug, change, *options):
    study = yaml.safe_load(installation.run("dump_study", slug, "--with-codes"))
    change(study)
    path = installation.folder.parent / "edited.yaml"
    path.write_text(yaml.safe_dump(study, sort_keys=False))
    installation.run("load_study", path, *options)


def set_terms(study):
    study |= {"recruiter": "prolific", "exit_finished": "DONE", "payment": "2.00"}
    study |= {"bonus_percent": 20, "bonus_top_percent": 10}
    for step in study["steps"]:
        if step["kind"] == "break":
            step["days"] = 0
            study["exit_sessions"] = {step["name"]: "LATER"}


def add_picture(study):
    square = io.BytesIO()
    write_square(square, 1)
    study["pictures"] = {"square": base64.b64encode(square.getvalue()).decode()}
    study["debrief"] += "\n\n![A blue square](square)"


def fill(installation, sources):
    """Returns the tokens of those who stopped midway, by study."""
    write_sources(sources)
    installation.run_all(
        ("import_stimuli", sources / "samples/manifest.csv", "--set", "samples"),
        *(("import_stimuli", sources / name, "--set", name) for name in ("images", "texts", "sounds")),
        ("import_stimuli", sources / "clips/manifest.csv", "--set", "clips", "--transforms", "none"),
        ("simulate_advisor", "samples", "--model", "advisor", "--accuracy", 0.8),
        ("simulate_advisor", "images", "--model", "advisor", "--accuracy", 0.8),
        ("create_study", "single", "--preset", "paper-single", "--set", "samples", "--model", "advisor"),
    )
    for slug, (name, trials, _) in DESIGNS.items():
        model = ("--model", "advisor") if slug == "advice" else ()
        installation.run("create_study", slug, "--preset", slug, "--set", name, "--trials", trials, *model)
    for slug in ("single", *DESIGNS):
        edit_study(installation, slug, set_terms, "--open")
        installation.run("simulate", slug, "--participants", 6)
    edit_study(installation, "survey", add_picture, "--amend", "A picture was added.")

    installation.evaluate(
        "[Person(Study.named('single'), 'scripted-midway').walk(until='update'),"
        " (leaver := Person(Study.named('single'), 'scripted-leaver')).walk(until='update'),"
        f" leaver.leave('withdraw'), Person(Study.named('advice'), {PAID_ID!r}).walk(),"
        " wait_for([request_export(Study.named('single'), 'dataset').job], 'Exporting')]"
    )
    tokens = {
        slug: installation.evaluate(f"begin({slug!r}, 'scripted-midway', {steps})")
        for slug, (_, _, steps) in DESIGNS.items()
    }
    installation.run_all(
        ("set_study_state", "advice", "closed"), ("bonuses", "advice"), ("bonuses", "advice", "--paid")
    )
    return tokens


def store(release, scratch):
    from tests.support.installations import Installation

    installation = Installation(scratch / "data", DETECTFAKES_URL="http://testserver")
    tokens = fill(installation, scratch / "sources")
    designs = scratch / "designs"
    installation.run_all(
        ("export_data", "single", "--out", scratch / "export"),
        *(("export_data", slug, "--out", designs / slug) for slug in DESIGNS),
        ("backup", scratch / "backup.zip"),
    )
    for slug in DESIGNS:
        (designs / f"{slug}.yaml").write_text(installation.run("dump_study", slug, "--with-codes"))
    kept = shutil.copytree(installation.folder, scratch / "kept", ignore=list_passing_files)

    # Only now, since the stored data must leave these people midway.
    with (designs / "conversations.jsonl").open("w") as file:
        for slug, token in tokens.items():
            replies = installation.evaluate(f"finish({token!r}, 2)")
            print(json.dumps({"study": slug, "token": token, "seed": 2, "replies": replies}), file=file)

    release.mkdir()
    shutil.copy(scratch / "backup.zip", release)
    (release / "study.yaml").write_text(installation.run("dump_study", "single", "--with-codes"))
    for name, folder in {"data": kept, "export": scratch / "export", "designs": designs}.items():
        shutil.make_archive(release / name, "zip", folder)


def list_passing_files(folder, names):
    """All of a data folder but its database and its stored files: keys, locks and queues."""
    if Path(folder).name != "data":
        return []
    return [name for name in names if not name.startswith(("detectfakes.sqlite3", "private", "videos"))]


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        os.environ["DJANGO_SETTINGS_MODULE"] = "detectfakes.settings"
        os.environ["DETECTFAKES_DATA_DIR"] = f"{temporary}/unused"
        # The helpers that draw the sources import models.
        django.setup()
        store(Path(__file__).parent / sys.argv[1], Path(temporary))
