"""Every address of the site, from its own table of routes, and the text of what it answers."""

import io
import itertools
import re
import zipfile

from django.apps import apps
from django.db.models import Max
from django.urls import URLResolver, get_resolver

from dpcomp.catalog.models import WorkloadFile
from dpcomp.experiments.models import Advice, Experiment
from dpcomp.explorer.models import Shape
from dpcomp.planning.benchmarks import all_benchmarks

_FEW = {"<slug:kind>": ["tex"], "<int:entry>": ["1"], "<int:entry_id>": ["1"]}
_TRIALS = [
    {"algorithm": "identity", "epsilon": "1"},
    {"algorithm": "noens:publisher=diffgen:specializations=7", "epsilon": "1"},
    {"algorithm": "kde:kernel=epanechnikov:bandwidth=1", "sites": "1", "learner": "nb"},
]


def patterns(resolver=None, prefix=""):
    """The admin site is for the operator, so only its doors are tried."""
    for each in (resolver or get_resolver()).url_patterns:
        route = prefix + str(each.pattern)
        if isinstance(each, URLResolver) and route != "admin/":
            yield from patterns(each, route)
        else:
            yield f"/{route}"


def keys():
    """Every id that a stored thing with an address may have."""
    named = ["Dataset", "Contestant", "SharedWorkload", "WorkloadFile", "Experiment", "Advice"]
    models = [each for each in apps.get_models() if each.__name__ in [*named, "Shape", "ApiToken"]]
    return range(1, 1 + max(x.objects.aggregate(last=Max("pk", default=0))["last"] for x in models))


def paths():
    numbers = [*map(str, keys())]
    for route in patterns():
        parts = re.split(r"(<[^>]+>)", route)
        words = [*all_benchmarks()][:3] if "leaderboard" in route else numbers
        fillings = [_FEW.get(part, words) if part.startswith("<") else [part] for part in parts]
        yield from map("".join, itertools.product(*fillings))


def queries(path):
    """What may make a page show more: it names a trial, an experiment, a shape or a workload."""
    leads = Experiment.objects.filter(lead=None, explored=False)
    if re.search(r"/experiments/\d+/(release|queries|table|$)", path):
        return _TRIALS
    if dataset := re.fullmatch(r"/datasets/(\d+)/", path):
        asked = [{"task": "advice", "like": each.pk} for each in Advice.objects.all()]
        return asked + [{"like": each.pk} for each in leads.filter(dataset=dataset[1])]
    if not re.search(r"/(explorer?|findings)\b", path) or "/experiments/" in path:
        return []
    held = {task: leads.filter(task=task) for task in ("ensembles", "resampling")}
    views = [{"workload": f"file-{each.pk}"} for each in WorkloadFile.objects.all()]
    for task, named in (held | {"ranges-1d": Shape.objects.all()}).items():
        ids = [str(each.pk) for each in named]
        views += [
            {"task": task, "shapes": ",".join(ids)},
            *({"task": task, "data": x} for x in ids),
        ]
    return views


def text_of(response):
    """With its headers, and whatever an archive holds."""
    parts = [str(response.headers).encode(), response.content]
    if zipfile.is_zipfile(packed := io.BytesIO(response.content)):
        with zipfile.ZipFile(packed) as archive:
            parts += [name.encode() + archive.read(name) for name in archive.namelist()]
    return b" ".join(parts).decode(errors="replace").lower()
