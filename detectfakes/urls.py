from django.contrib import admin
from django.urls import include, path

from detectfakes.health import report_health

urlpatterns = [
    path("api/", include("experiments.api.urls")),
    path("admin/", admin.site.urls),
    path("healthz", report_health),
    path("", include("experiments.pages.urls")),
]
