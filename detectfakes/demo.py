"""Sets up the demo by the public commands. Each part does only what is missing."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from io import StringIO
from typing import NamedTuple

import yaml
from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.core.files import locks
from django.core.management import call_command
from django.db import connection, transaction

from detectfakes.storage import scratch_folder

USERNAME = "demo"
# The paper's model's accuracy, and about its number of recruits.
ADVISOR_ACCURACY, SIMULATED_PEOPLE = 0.8, 300


class Demo(NamedTuple):
    title: str
    preset: str
    set: str
    options: tuple[str, ...] = ()
    effects: tuple[str, ...] = ()


SETS = {"samples": (), "stills": ("--images", "--transforms", "none")}
STUDIES = {
    "demo-single": Demo("Single videos", "paper-single", "samples", ("--model", "advisor")),
    "demo-pairs": Demo("Pairs", "paper-pairs", "samples"),
    "demo-faces": Demo("Images", "faces", "stills", effects=("--effect", "display_s.1=-0.1")),
}


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """A second run waits for the first, and then finds nothing left to do."""
    with (settings.DATA_DIR / "demo.lock").open("w") as lock:
        locks.lock(lock, locks.LOCK_EX)
        yield


def has_studies() -> bool:
    """It can be asked before the tables are made."""
    model = apps.get_model("experiments.Study")
    return model._meta.db_table in connection.introspection.table_names() and model.objects.exists()


def set_up_set(name: str) -> None:
    call_command("import_samples", "--set", name, *SETS[name], stdout=StringIO())
    _run("simulate_advisor", name, "--model", "advisor", "--accuracy", ADVISOR_ACCURACY)


def set_up_study(slug: str) -> None:
    demo = STUDIES[slug]
    if apps.get_model("experiments.Study").objects.filter(slug=slug).exists():
        return
    # The advisor comes last, so a set that has one is whole.
    if not apps.get_model("stimuli.DetectionModel").objects.filter(set__name=demo.set, name="advisor"):
        set_up_set(demo.set)
    _open(slug, demo)


def add_simulated_people(slug: str) -> None:
    """They are stored a few at a time, so someone who is taking the study is not held up."""
    people = apps.get_model("experiments.Participant").objects.filter(study__slug=slug, cohort="simulated")
    if (missing := SIMULATED_PEOPLE - people.count()) > 0:
        _run("simulate", slug, "--participants", missing, *STUDIES[slug].effects)


def set_up_login() -> str:
    """The demo user's password, which is kept in the data folder so that it can be printed each time."""
    path = settings.DATA_DIR / "demo-password"
    if not User.objects.filter(username=USERNAME).exists():
        path.touch(0o600)
        path.write_text(password := secrets.token_urlsafe(12))
        User.objects.create_superuser(USERNAME, password=password)
    return path.read_text() if path.exists() else "(as you set it)"


@transaction.atomic
def _open(slug: str, demo: Demo) -> None:
    _run("create_study", slug, "--preset", demo.preset, "--set", demo.set, "--admit-anyone", *demo.options)
    values = yaml.safe_load(_run("dump_study", slug)) | {"seed": 1, "exit_finished": "DEMO"}
    with scratch_folder() as folder:
        (folder / "study.yaml").write_text(yaml.safe_dump(values), "utf-8")
        _run("load_study", folder / "study.yaml")
    # The presets' planned analyses are known to run, and trying them would take seconds.
    _run("set_study_state", slug, "open", "--despite-plan")


def _run(*arguments: object) -> str:
    """What the command prints. Its remarks are for someone's own study, and are dropped."""
    call_command(*map(str, arguments), verbosity=0, stdout=(output := StringIO()), stderr=StringIO())
    return output.getvalue()
