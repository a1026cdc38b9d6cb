"""A contest's page, for its host, its entrants and anyone else."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from dpcomp.accounts.access import signed_in
from dpcomp.accounts.limits import Limit, unlimited
from dpcomp.catalog.uploads import read_program
from dpcomp.contests import entering, hosting
from dpcomp.contests.models import Contest
from dpcomp.contests.standings import boards_for, own_entries
from dpcomp.dashboard.forms.contest import ContestForm
from dpcomp.dashboard.forms.submission import ProgramForm
from dpcomp.dashboard.views.common import PAGE_SIZE
from dpcomp.errors import InputError
from dpcomp.experiments.contestants import LICENCE


@require_safe
@unlimited
def listing(request: HttpRequest) -> HttpResponse:
    contests = Contest.objects.visible().select_related("host").order_by("-pk")
    page = Paginator(contests, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "contest/list.html", {"page": page})


@login_required
@Limit("compute")
def host(request: HttpRequest) -> HttpResponse:
    owner = signed_in(request)
    if request.method != "POST":
        form = ContestForm(owner, initial={"benchmark": request.GET.get("benchmark")})
        return render(request, "contest/host.html", {"form": form})
    form = ContestForm(owner, request.POST)
    options = hosting.ContestOptions
    if made := form.attempt(lambda: hosting.host(options.parse(**form.cleaned_data), owner)):
        return redirect(made[0])
    return render(request, "contest/host.html", {"form": form}, status=400)


@require_safe
@unlimited
def show(request: HttpRequest, pk: int) -> HttpResponse:
    return _page(request, get_object_or_404(Contest.objects.visible(), pk=pk), ProgramForm())


@login_required
@Limit("uploads", costly=True)
def enter(request: HttpRequest, pk: int) -> HttpResponse:
    contest = get_object_or_404(Contest.objects.visible(), pk=pk)
    if request.method != "POST":
        return redirect(contest)
    form = ProgramForm(request.POST, request.FILES)

    def send() -> bool:
        package, name = read_program(form.cleaned_data["file"], form.cleaned_data["name"])
        return entering.enter(contest, package, name, signed_in(request))[1]

    if (is_new := form.attempt(send)) is None:
        return _page(request, contest, form, 400)
    if not is_new:
        messages.info(request, "You have entered this very program before, so it cost no entry.")
    return redirect(contest)


@login_required
@require_POST
@Limit("compute")
def pick(request: HttpRequest, pk: int, entry: int) -> HttpResponse:
    contest = get_object_or_404(Contest.objects.visible(), pk=pk)
    try:
        entering.pick(get_object_or_404(entering.entries_of(contest, signed_in(request)), pk=entry))
    except InputError as error:
        messages.info(request, str(error))
    return redirect(contest)


def _page(
    request: HttpRequest, contest: Contest, form: ProgramForm, status: int = 200
) -> HttpResponse:
    own, custom = own_entries(contest, request.user), contest.benchmark
    is_awaited = contest.status == "judging" or any(x["state"] == "waiting" for x in own)
    context = {
        "contest": contest,
        "benchmark": custom and custom.runnable(),
        "hidden_cases": custom and custom.cases.filter(is_hidden=True).count(),
        "boards": boards_for(contest, request.user),
        "own": own,
        "form": form,
        "licence": LICENCE,
        "poll": "2s" if is_awaited else "20s" if contest.status == "open" else None,
    }
    return render(request, "contest/page.html", context, status=status)
