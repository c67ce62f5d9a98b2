import os

from django.core.wsgi import get_wsgi_application

from detectfakes.videos import serve_videos

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "detectfakes.settings")
application = serve_videos(get_wsgi_application())
