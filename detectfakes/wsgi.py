import gc
import os

from django.conf import settings
from django.core.cache import close_caches
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, reset_queries
from django.urls import get_resolver
from granian.utils.proxies import wrap_wsgi_with_proxy_headers

from detectfakes.videos import serve_videos

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "detectfakes.settings")
application = serve_videos(get_wsgi_application())
if settings.TRUSTED_PROXIES:
    application = wrap_wsgi_with_proxy_headers(application, settings.TRUSTED_PROXIES)

# No query is logged, the cache is in memory, and a broken connection is closed as its request ends.
request_started.disconnect(reset_queries)
request_started.disconnect(close_old_connections)
request_finished.disconnect(close_caches)

# Load every view now, and keep it all out of the sweeps for garbage, during which every request waits.
get_resolver().url_patterns  # noqa: B018
gc.freeze()
gc.set_threshold(20_000)
