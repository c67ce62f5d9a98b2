import pytest
from django.conf import settings as site_settings
from django.core.files.storage import InMemoryStorage

from stimuli.models import Hold, Rendition, Stimulus


class RemoteStorage(InMemoryStorage):
    """Like S3, it has no local paths to offer."""

    def path(self, name):
        raise NotImplementedError

    def _relative_path(self, name):
        return name

    def count(self, folder=""):
        return len(self.listdir(folder)[1]) if self.exists(folder) else 0


@pytest.fixture(autouse=True)
def empty_queue():
    """No worker takes these tests' messages, and hundreds would hold up a later test's worker."""
    yield
    for message in site_settings.QUEUE_DIR.iterdir():
        message.unlink(missing_ok=True)


@pytest.fixture
def remote_storage(settings):
    remote = {"BACKEND": "tests.stimuli.conftest.RemoteStorage"}
    settings.STORAGES = {**settings.STORAGES, "default": remote, "videos": remote}


@pytest.fixture
def hold():
    """Make a stimulus ready, and have the study "pilot" hold it."""

    def hold(name):
        stimulus = Stimulus.objects.get(name=name)
        stimulus.status = Stimulus.Status.READY
        stimulus.save()
        shape = {"width": 96, "height": 64, "duration_ms": 400}
        rendition, _ = Rendition.objects.get_or_create(stimulus=stimulus, transform="none", defaults=shape)
        Hold.objects.create(holder="pilot", rendition=rendition)
        return stimulus

    return hold
