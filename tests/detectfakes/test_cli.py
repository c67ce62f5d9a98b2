import subprocess
import sys

import pytest
from django.contrib.auth.models import Group, Permission
from django.core.management import call_command, get_commands

from detectfakes.cli import HEADINGS
from detectfakes.commands import prepare_data
from tests.support.services import wait_until
from tests.support.site import ROOT

HEAVY = {"numpy", "pandas", "av", "cv2", "onnxruntime", "statsmodels", "matplotlib", "scipy", "torch"}


def test_help_lists_every_command_and_creates_nothing(empty_installation):
    listed = empty_installation.run("--help")
    assert all(f"  {name} " in listed for name, app in get_commands().items() if app in HEADINGS)
    assert not empty_installation.folder.exists()


def test_the_web_process_and_every_commands_help_leave_the_heavy_libraries_alone(installation):
    script = (
        "import sys, detectfakes.wsgi, detectfakes.urls, detectfakes.cli;"
        "detectfakes.cli.describe_commands(); print(*sys.modules)"
    )
    modules = subprocess.check_output(
        [sys.executable, "-c", script], env=installation.env, cwd=ROOT, text=True
    )
    assert "experiments.api.views" in modules
    assert not HEAVY & set(modules.split())


def test_djangos_own_commands_work_on_an_empty_data_folder(empty_installation):
    assert "experiments.0001_initial... OK" in empty_installation.run("migrate")


def test_a_wrong_setting_is_named_without_a_traceback(installation):
    installation.env["DETECTFAKES_URL"] = "study.example"
    assert installation.attempt("serve").stderr.startswith(
        "A setting is wrong: DETECTFAKES_URL must start with"
    )


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", "--check", "--dry-run")


@pytest.mark.parametrize("program", [[ROOT / "manage.py"], ["-m", "detectfakes"]], ids=["script", "module"])
def test_nothing_is_imported_from_the_current_folder(installation, tmp_path, program):
    names = ["analysis", "experiments", "stimuli", "granian", "statistics", "unfold"]
    if "-m" not in program:  # Python itself looks there for the package that -m names, and for its imports.
        names += ["detectfakes", "celery", "django"]
    for name in names:
        (tmp_path / f"{name}.py").write_text(f"open('ran-{name}', 'w')")
    installation.program, installation.cwd = [sys.executable, *program], tmp_path
    queue = installation.folder / "queue"
    for lane in ("celery", "media"):
        (queue / f"0_a.{lane}.msg").touch()
    with installation.serve():
        wait_until(lambda: list(tmp_path.glob("ran-*")) or not list(queue.iterdir()))
    assert not list(tmp_path.glob("ran-*"))


@pytest.mark.parametrize("package", ["analysis.dataset.reading", "stimuli"])
def test_telemetry_is_off_whichever_package_loads_first(tmp_path, package):
    script = (
        f"import {package}, onnxruntime, huggingface_hub.constants as hub;"
        "from onnxruntime.datasets import get_example;"
        "onnxruntime.InferenceSession(get_example('mul_1.onnx'));"
        "assert hub.HF_HUB_DISABLE_TELEMETRY"
    )
    subprocess.run([sys.executable, "-c", script], env={"HOME": str(tmp_path)}, cwd=ROOT, check=True)
    assert not list(tmp_path.iterdir())


def test_roles_that_an_interrupted_start_left_out_are_made_at_the_next(transactional_db):
    def list_powers():
        return set(Permission.objects.values_list("codename", "group__name"))

    whole = list_powers()
    for model in (Group, Permission):
        model.objects.all().delete()
    prepare_data()
    assert list_powers() == whole
    assert {("view_study", "Analysts"), ("change_user", None)} <= whole


def test_sqlite_commits_through_the_drives_cache(installation):
    read = "__import__('django').db.connection.cursor().execute('PRAGMA {}').fetchone()[0]".format
    assert installation.evaluate(f"[{read('fullfsync')}, {read('synchronous')}]") == [1, 2]
