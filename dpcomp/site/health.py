from django.db import Error, connection
from django.http import HttpRequest, HttpResponse, JsonResponse

from dpcomp.accounts.limits import unlimited


@unlimited
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return JsonResponse({"status": "the database does not answer"}, status=503)
    return JsonResponse({"status": "ok"})
