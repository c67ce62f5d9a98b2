# Importing the Celery application makes it the one that `shared_task` uses.
from detectfakes.celery import app as celery_app

__all__ = ["celery_app"]
