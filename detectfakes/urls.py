from django.contrib import admin
from django.http import Http404
from django.urls import include, path, re_path
from django.views.defaults import page_not_found

from detectfakes.health import report_health

urlpatterns = [
    path("api/", include("experiments.api.urls")),
    # Django's "view on site" shortcut would tell any account the link of anyone's study.
    re_path("^admin/r/", page_not_found, {"exception": Http404()}),
    path("admin/", admin.site.urls),
    path("healthz", report_health),
    path("", include("experiments.pages.urls")),
]
