from django.contrib import admin
from django.urls import include, path

from dpcomp.api.routes import api
from dpcomp.site.health import healthz

urlpatterns = [
    path("", include("dpcomp.dashboard.urls")),
    path("accounts/", include("dpcomp.accounts.urls")),
    path("admin/", admin.site.urls),
    path("api/v1/", api.urls),
    path("healthz", healthz),
]
