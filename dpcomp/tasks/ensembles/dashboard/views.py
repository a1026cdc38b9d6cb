"""The files of a classification: a simulated table, and the taxonomy that its command names."""

import numpy as np
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_safe

from dpcomp.dashboard.views.common import or_not_found
from dpcomp.experiments.downloads import attachment, csv_response
from dpcomp.experiments.finding import visible_experiment
from dpcomp.tables.names import distinct_names
from dpcomp.tasks.ensembles.dashboard.published_table import replay_table
from dpcomp.tasks.labelled.options import NO_TAXONOMY

TAXONOMY_FILE = "taxonomy.json"


@require_safe
def table_csv(request: HttpRequest, pk: int) -> HttpResponse:
    with or_not_found():
        table = replay_table(
            visible_experiment(request, pk, lead=None, task="ensembles"), request.GET.dict()
        )
    rows = table.rows(np.arange(table.published.cut.cells))
    header = [*table.attributes, *(f"simulated count of {name}" for name in table.classes)]
    names = distinct_names(header)
    named = [dict(zip(names, row, strict=True)) for row in rows]
    return csv_response(named, "simulated-table-do-not-publish.csv")


@require_safe
def taxonomy(request: HttpRequest, pk: int) -> HttpResponse:
    text = visible_experiment(request, pk).options.get("taxonomy")
    if text in (None, NO_TAXONOMY):
        raise Http404
    return attachment(text, TAXONOMY_FILE, "application/json")


URLS = [
    path("experiments/<int:pk>/table.csv", table_csv, name="table-csv"),
    path("experiments/<int:pk>/taxonomy.json", taxonomy, name="taxonomy"),
]
