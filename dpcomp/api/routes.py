"""Anyone may read what is public. The rest takes a token, from your account or `dpcomp token`.

Options go in as form fields. A list answers with `items` and their `count`, and takes `limit` and
`offset`. A refusal has a `detail` that names the cause, and the `field` at fault.
"""

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, JsonResponse
from ninja import NinjaAPI, Router
from ninja.errors import AuthenticationError, ValidationError

from dpcomp.accounts.limits import unlimited
from dpcomp.api import advice, algorithms, benchmarks, contests, datasets, experiments, explorer
from dpcomp.bench.task import installed_tasks
from dpcomp.errors import InputError

api = NinjaAPI(title="DPComp", version="1", description=__doc__)
_of_tasks = [router for task in installed_tasks().values() for router in task.part("routers") or ()]
_shared = (datasets.router, experiments.router, explorer.router, advice.router)
for router in (*_shared, *_of_tasks, algorithms.router, benchmarks.router, contests.router):
    api.add_router("", router)

# A router of its own is tried after every route above, wherever a later one is written.
_fallback = Router()
api.add_router("", _fallback)


@_fallback.api_operation(
    ["GET", "POST", "PUT", "PATCH", "DELETE"], "/{path:rest}", include_in_schema=False
)
@unlimited
def _unknown_address(request: HttpRequest, rest: str) -> HttpResponse:
    return JsonResponse({"detail": "There is no such address. See /api/v1/docs."}, status=404)


@api.exception_handler(InputError)
def _refuse_input(request: HttpRequest, error: InputError) -> HttpResponse:
    return JsonResponse({"detail": str(error), "field": error.field}, status=error.http_status)


@api.exception_handler(ValidationError)
def _refuse_request(request: HttpRequest, error: ValidationError) -> HttpResponse:
    field, reason = error.errors[0]["loc"][-1], error.errors[0]["msg"]
    remedy = "" if request.method == "GET" else " Send multipart form data."
    return _refuse_input(request, InputError(f"{field}: {reason}.{remedy}", field))


@api.exception_handler(PermissionDenied)
def _refuse_outsider(request: HttpRequest, error: PermissionDenied) -> HttpResponse:
    return JsonResponse({"detail": "Only its owner may use this table's records."}, status=403)


@api.exception_handler(AuthenticationError)
def _refuse_stranger(request: HttpRequest, error: AuthenticationError) -> HttpResponse:
    detail = (
        "Send the header “Authorization: Bearer TOKEN”, with a token from your account's page or "
        "from dpcomp token."
    )
    return JsonResponse({"detail": detail}, status=401, headers={"WWW-Authenticate": "Bearer"})
