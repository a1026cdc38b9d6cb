"""The code of algorithms, as pages and the API hand it out."""

import inspect

from django.http import Http404, HttpResponseBase
from django.utils.text import slugify

from dpcomp.bench.programs.package import Package
from dpcomp.catalog.models import Contestant
from dpcomp.experiments.downloads import attachment
from dpcomp.planning.contestants import resolve_contestant


def program_response(package: Package, stem: str) -> HttpResponseBase:
    return attachment(package.to_bytes(), stem + package.suffix)


def file_stem(contestant: Contestant) -> str:
    return slugify(str(contestant)) or "program"


def source_of(built_in: Contestant) -> str:
    algorithm = resolve_contestant(built_in.task, built_in.name)
    return inspect.getsource(inspect.getmodule(algorithm) or type(algorithm))


def source_response(contestant: Contestant) -> HttpResponseBase:
    if contestant.withdrawn:
        raise Http404
    if contestant.is_built_in:
        return attachment(source_of(contestant), f"{file_stem(contestant)}.py")
    return program_response(contestant.package(), file_stem(contestant))
