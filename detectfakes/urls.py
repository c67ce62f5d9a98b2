from django.contrib import admin
from django.urls import path

from detectfakes.health import report_health

urlpatterns = [
    path("admin/", admin.site.urls),
    path("healthz", report_health),
]
