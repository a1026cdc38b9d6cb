from django.contrib.auth import login
from django.contrib.auth.forms import AuthenticationForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET

from dpcomp.accounts.access import user_of_link


@require_GET
def follow_link(request: HttpRequest, signed: str) -> HttpResponse:
    if user := user_of_link(signed):
        login(request, user)
        return redirect("home")
    context = {"form": AuthenticationForm(), "expired": True}
    return render(request, "sign_in.html", context, status=403)
