"""What separates the participants' side of the site from the admin."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, cast

from django.core.handlers.exception import convert_exception_to_response
from django.http import HttpRequest, HttpResponse
from django.template.response import SimpleTemplateResponse
from django.urls import resolve

Handler = Callable[[HttpRequest], HttpResponse]

# Room for the longest writing task, even with every character escaped.
MAX_BODY_BYTES = 256 * 1024
COMMON_POLICY = "default-src 'self'; img-src 'self' data: blob:; base-uri 'none'"
PARTICIPANT_POLICY = f"{COMMON_POLICY}; media-src 'self' blob:; form-action 'self'"
# Unfold's Alpine.js evaluates its attributes and sets inline styles.
ADMIN_POLICY = f"{COMMON_POLICY}; script-src 'self' 'unsafe-eval'; style-src 'self' 'unsafe-inline'"

# Nearly every request is for one of a few paths.
_resolve = lru_cache(maxsize=256)(resolve)


def is_too_large(meta: Mapping[str, Any]) -> bool:
    length = str(meta.get("CONTENT_LENGTH", ""))
    return length.isdecimal() and int(length) > MAX_BODY_BYTES


def is_for_admin(request: HttpRequest) -> bool:
    return request.path_info.startswith("/admin")


def content_security_policy(get_response: Handler) -> Handler:
    def add_policy(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        policy = ADMIN_POLICY if is_for_admin(request) else PARTICIPANT_POLICY
        # A view lets our own pages frame it with Django's `xframe_options_sameorigin`, or with that header.
        framers = "'self'" if response.get("X-Frame-Options") == "SAMEORIGIN" else "'none'"
        response.headers.setdefault("Content-Security-Policy", f"{policy}; frame-ancestors {framers}")
        return response

    return add_policy


def participant_shortcut(get_response: Handler) -> Handler:
    """Skip the later middleware outside the admin: participants have no cookie, session or login."""
    call_view = cast(Handler, convert_exception_to_response(_call_view))
    return lambda request: get_response(request) if is_for_admin(request) else call_view(request)


def refuse_strangers_uploads(get_response: Handler) -> Handler:
    """Django would spool any upload to disk before it found that nobody is logged in."""

    def check_size(request: HttpRequest) -> HttpResponse:
        if is_too_large(request.META) and not request.user.is_authenticated:
            return HttpResponse("Log in before you upload.\n", "text/plain", status=413)
        return get_response(request)

    return check_size


def _call_view(request: HttpRequest) -> HttpResponse:
    match = request.resolver_match = _resolve(request.path_info)
    response = match.func(request, *match.args, **match.kwargs)
    return response.render() if isinstance(response, SimpleTemplateResponse) else response
