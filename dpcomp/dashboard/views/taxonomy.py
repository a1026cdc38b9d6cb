"""The taxonomy that a classification experiment used, as the file that its command names."""

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from dpcomp.dashboard.boards.labelled import TAXONOMY_FILE
from dpcomp.dashboard.views.common import visible_experiment
from dpcomp.jobs.labelled import NO_TAXONOMY


@require_safe
def download(request: HttpRequest, pk: int) -> HttpResponse:
    taxonomy = visible_experiment(request, pk).options.get("taxonomy")
    if taxonomy in (None, NO_TAXONOMY):
        raise Http404
    headers = {"Content-Disposition": content_disposition_header(True, TAXONOMY_FILE)}
    return HttpResponse(taxonomy, content_type="application/json", headers=headers)
