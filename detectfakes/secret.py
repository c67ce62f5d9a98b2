"""The secret key of an installation that was given none."""

import secrets
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path


@cache
def read_or_create_secret(data_dir: Path) -> str:
    path = data_dir / "secret-key"
    if not path.exists():
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=data_dir) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            # Linking publishes a whole file, and only the first of several processes succeeds.
            path.hardlink_to(draft.name)
    return path.read_text().strip()
