"""The files of a classification: a simulated table, and the taxonomy that its command names."""

import itertools

import numpy as np
from django.http import Http404, HttpRequest, HttpResponseBase
from django.urls import path
from django.views.decorators.http import require_safe

from dpcomp.accounts.limits import Limit, unlimited
from dpcomp.dashboard.views.common import or_not_found
from dpcomp.experiments.downloads import attachment, lines_response
from dpcomp.experiments.finding import visible_experiment
from dpcomp.tables.names import distinct_names
from dpcomp.tasks.ensembles.dashboard.published_table import replay_table
from dpcomp.tasks.labelled.options import NO_TAXONOMY

TAXONOMY_FILE = "taxonomy.json"
_ROWS_AT_ONCE = 20_000


@require_safe
@Limit("previews", costly=True)
def table_csv(request: HttpRequest, pk: int) -> HttpResponseBase:
    with or_not_found():
        table = replay_table(
            visible_experiment(request, pk, lead=None, task="ensembles"), request.GET.dict()
        )
    cells = np.arange(table.published.cut.cells)
    rows = (row for part in np.split(cells, cells[::_ROWS_AT_ONCE][1:]) for row in table.rows(part))
    header = [*table.attributes, *(f"simulated count of {name}" for name in table.classes)]
    lines = itertools.chain([distinct_names(header)], rows)
    return lines_response(lines, "simulated-table-do-not-publish.csv")


@require_safe
@unlimited
def taxonomy(request: HttpRequest, pk: int) -> HttpResponseBase:
    text = visible_experiment(request, pk).options.get("taxonomy")
    if text in (None, NO_TAXONOMY):
        raise Http404
    return attachment(text, TAXONOMY_FILE, "application/json")


URLS = [
    path("experiments/<int:pk>/table.csv", table_csv, name="table-csv"),
    path("experiments/<int:pk>/taxonomy.json", taxonomy, name="taxonomy"),
]
