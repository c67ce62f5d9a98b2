import pytest


@pytest.fixture
def save(tmp_path):
    def save(rows, name="trials.csv", **options):
        rows.to_csv(tmp_path / name, index=False, **options)
        return tmp_path / name

    return save
