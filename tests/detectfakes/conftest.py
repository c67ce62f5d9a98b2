import pytest

from stimuli.samples import write_samples
from tests.support.installations import Installation


@pytest.fixture
def installation(tmp_path):
    """A laptop's installation, on SQLite."""
    return Installation(
        tmp_path / "data", DETECTFAKES_ENROLMENTS_PER_MINUTE="99999", DETECTFAKES_JOB_LEASE_S="2"
    )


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
