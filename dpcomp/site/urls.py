from functools import partial

from django.contrib import admin
from django.urls import include, path

from dpcomp.accounts.limits import Limit
from dpcomp.api.routes import api
from dpcomp.site.health import healthz

urlpatterns = [
    path("", include("dpcomp.dashboard.urls")),
    path("accounts/", include("dpcomp.accounts.urls")),
    path("admin/login/", Limit("sign-in")(partial(admin.site.login))),
    path("admin/", admin.site.urls),
    path("api/v1/", api.urls),
    path("healthz", healthz),
]
handler400 = "dpcomp.site.refusals.bad_request"
handler500 = "dpcomp.site.refusals.server_error"
