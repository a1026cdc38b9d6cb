"""The addresses that range queries add to the site and to the API."""

from django.urls import path

from dpcomp.tasks.ranges.advice import api as advice_api
from dpcomp.tasks.ranges.dashboard import views as releases
from dpcomp.tasks.ranges.explorer import api as explorer_api
from dpcomp.tasks.ranges.explorer import views as explorer
from dpcomp.tasks.ranges.library import api as library_api
from dpcomp.tasks.ranges.library import views as library

ROUTERS = [explorer_api.router, advice_api.router, library_api.router]
URLS = [
    path("library/", library.datasets, name="library"),
    path("library/design", library.design, name="design"),
    path("library/design/preview", library.preview, name="design-preview"),
    path("workloads/", library.workloads, name="workloads"),
    path("workloads/share", library.share_workload, name="share-workload"),
    path("workloads/<int:pk>/remove", library.remove_workload, name="remove-workload"),
    path("workloads/<slug:name>.csv", library.workload_csv, name="workload-csv"),
    path("explore/queue", explorer.queue, name="explorer-queue"),
    path("findings/", explorer.findings, name="findings"),
    path("experiments/<int:pk>/release.csv", releases.cells_csv, name="release-csv"),
    path("experiments/<int:pk>/queries.csv", releases.queries_csv, name="queries-csv"),
]
