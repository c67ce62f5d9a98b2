import os

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from granian.utils.proxies import wrap_wsgi_with_proxy_headers

from detectfakes.videos import serve_videos

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "detectfakes.settings")
application = serve_videos(get_wsgi_application())
if settings.TRUSTED_PROXIES:
    application = wrap_wsgi_with_proxy_headers(application, settings.TRUSTED_PROXIES)
