"""Runs the product's commands on a data folder of their own."""

import os
import sys
from pathlib import Path

MANAGE = [sys.executable, str(Path(__file__).resolve().parents[1] / "manage.py")]


def isolate(folder: Path) -> dict[str, str]:
    """The environment in which a command touches nothing outside the folder."""
    return os.environ | {"DETECTFAKES_DATA_DIR": str(folder / "data"), "DATABASE_URL": "", "REDIS_URL": ""}
