import subprocess
import sys

from django.core.management import call_command, get_commands

from detectfakes.cli import HEADINGS
from tests.support.site import ROOT

HEAVY = {"numpy", "pandas", "av", "cv2", "onnxruntime", "statsmodels", "matplotlib", "scipy", "torch"}


def test_help_lists_every_command_and_creates_nothing(installation):
    listed = installation.run("--help")
    assert all(f"  {name} " in listed for name, app in get_commands().items() if app in HEADINGS)
    assert not installation.folder.exists()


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


def test_djangos_own_commands_work_on_an_empty_data_folder(installation):
    assert "experiments.0001_initial... OK" in installation.run("migrate")


def test_a_wrong_setting_is_named_without_a_traceback(installation):
    installation.env["DETECTFAKES_URL"] = "study.example"
    assert installation.attempt("serve").stderr.startswith(
        "A setting is wrong: DETECTFAKES_URL must start with"
    )


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", "--check", "--dry-run")
