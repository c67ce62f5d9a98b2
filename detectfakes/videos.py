"""Serves renditions in front of Django, with the byte ranges that iOS needs."""

from collections.abc import Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings
from whitenoise import WhiteNoise

PREFIX = "/videos/"
# A file's date would show the order of import, and so its label; conditional requests would probe for it.
DATED_HEADERS = ("ETag", "Last-Modified")
CONDITIONS = ("HTTP_IF_MODIFIED_SINCE", "HTTP_IF_NONE_MATCH")


def serve_videos(site: WSGIApplication) -> WSGIApplication:
    files = WhiteNoise(
        site, root=settings.VIDEO_DIR, prefix=PREFIX, autorefresh=True, immutable_file_test=lambda *_: True
    )

    def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if not environ["PATH_INFO"].startswith(PREFIX):
            return site(environ, start_response)

        def start_undated(status: str, headers: list[tuple[str, str]]) -> Any:
            return start_response(status, [pair for pair in headers if pair[0] not in DATED_HEADERS])

        return files({key: value for key, value in environ.items() if key not in CONDITIONS}, start_undated)

    return application
