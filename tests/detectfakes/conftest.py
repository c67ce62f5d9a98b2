import shutil

import pytest

from stimuli.samples import write_samples
from tests.support.installations import Installation


@pytest.fixture
def empty_installation(tmp_path):
    """A laptop's installation, on SQLite, before its first command."""
    return Installation(
        tmp_path / "data", DETECTFAKES_ENROLMENTS_PER_MINUTE="99999", DETECTFAKES_JOB_LEASE_S="2"
    )


@pytest.fixture(scope="session")
def migrated_folder(tmp_path_factory):
    first = Installation(tmp_path_factory.mktemp("migrated"))
    first.run("migrate")
    return first.folder


@pytest.fixture
def installation(empty_installation, migrated_folder):
    """The same with its tables, which take longer to make than most tests take to run."""
    shutil.copytree(migrated_folder, empty_installation.folder)
    return empty_installation


@pytest.fixture
def on_postgres(installation, postgres):
    installation.env["DATABASE_URL"] = postgres.url
    return installation


@pytest.fixture(params=["installation", "on_postgres"], ids=["sqlite", "postgresql"])
def on_either(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def manifest(tmp_path_factory):
    """Two short pairs and a check clip."""
    return write_samples(tmp_path_factory.mktemp("samples"), pairs=2, seconds=0.5, width=320)
