import pytest

from experiments.simulation import cohorts


@pytest.fixture(autouse=True)
def simulate_in_this_process(monkeypatch):
    """Another process could not see a test's uncommitted study."""
    monkeypatch.setattr(cohorts, "map_in_processes", map)


@pytest.fixture
def save(tmp_path):
    def save(rows, name="trials.csv", **options):
        rows.to_csv(tmp_path / name, index=False, **options)
        return tmp_path / name

    return save
