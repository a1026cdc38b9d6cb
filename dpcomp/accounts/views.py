import secrets

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, SetPasswordForm
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_GET, require_POST

from dpcomp.accounts.access import (
    digest_of,
    issue_token,
    own_unless_gone,
    signed_in,
    token_of,
    user_of_link,
    user_of_token,
)
from dpcomp.accounts.forms import PASSWORD_HELP, SignUpForm, TokenForm
from dpcomp.accounts.limits import Limit, unlimited
from dpcomp.accounts.models import ApiToken
from dpcomp.errors import QuotaError

MAX_TOKENS = 20
_TICKETS_KEPT = 100


@Limit("sign-in")
def sign_in(request: HttpRequest) -> HttpResponse:
    context = {"may_sign_up": settings.SIGN_UP}
    view = LoginView.as_view(template_name="accounts/sign_in.html", extra_context=context)
    return view(request)  # type: ignore[return-value]


@require_GET
@unlimited
def follow_link(request: HttpRequest, signed: str) -> HttpResponse:
    if user := user_of_link(signed):
        login(request, user)
        return redirect("home")
    context = {"form": AuthenticationForm(), "expired": True, "may_sign_up": settings.SIGN_UP}
    return render(request, "accounts/sign_in.html", context, status=403)


@sensitive_post_parameters()
@Limit("sign-in")
def sign_up(request: HttpRequest) -> HttpResponse:
    if not settings.SIGN_UP:
        return render(request, "accounts/sign_up.html", status=403)
    form = SignUpForm(request.POST or None, label_suffix="")
    form.fields["username"].help_text = "It is shown beside what you contribute."
    _brief_help(form, "password1", "password2")
    if not form.is_valid():
        return _form_page(request, "accounts/sign_up.html", form)
    login(request, form.save())
    wanted = request.GET.get("next", "")
    is_here = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None)
    return redirect(wanted if is_here else "home")


@sensitive_post_parameters()
@login_required
@Limit("sign-in")
def change_password(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    # The local owner signs in by a link, and has no old password to give.
    kind = PasswordChangeForm if user.has_usable_password() else SetPasswordForm
    form = kind(user, request.POST or None, label_suffix="")
    _brief_help(form, "new_password1", "new_password2")
    if not form.is_valid():
        return _form_page(request, "accounts/password.html", form)
    update_session_auth_hash(request, form.save())
    messages.success(
        request,
        "Your password is changed. Other browsers are signed out, and earlier sign-in links no "
        "longer work. API tokens stay until you revoke them.",
    )
    return redirect("account")


def _brief_help(form: forms.BaseForm, password: str, repetition: str) -> None:
    form.fields[password].help_text, form.fields[repetition].help_text = PASSWORD_HELP, ""


def _form_page(request: HttpRequest, template: str, form: forms.BaseForm) -> HttpResponse:
    return render(request, template, {"form": form}, status=400 if form.is_bound else 200)


@never_cache
@login_required
@Limit("compute")
def account(request: HttpRequest) -> HttpResponse:
    """A post makes a token, which only its own answer shows, and nothing stores."""
    user, token = signed_in(request), None
    fresh = TokenForm(initial={"ticket": secrets.token_urlsafe(32)}, label_suffix="")
    form = TokenForm(request.POST, label_suffix="") if request.method == "POST" else fresh
    if form.is_valid():
        try:
            token, form = _token_for(request, **form.cleaned_data), fresh
        except QuotaError as error:
            form.add_error("name", str(error))
    context = {
        "form": form,
        "new_token": token,
        "tokens": user.api_tokens.order_by("-pk"),
        "submissions": user.submissions.select_related("review").order_by("-pk"),
        "datasets": user.datasets.defer("summary").order_by("-pk"),
    }
    return render(request, "accounts/account.html", context, status=400 if form.errors else 200)


def _token_for(request: HttpRequest, name: str, ticket: str) -> str | None:
    """A form that is sent again shows its token again, unless that was revoked meanwhile."""
    user, used = signed_in(request), request.session.get("token_tickets", [])
    # The session holds no ticket itself, because a ticket gives its token.
    if ticket and (mark := digest_of(ticket)) in used:
        if user_of_token(token := token_of(user, ticket)):
            return token
        messages.info(request, "The token of that form is revoked. No new one was made.")
        return None
    if user.api_tokens.count() >= MAX_TOKENS:
        raise QuotaError(f"You have {MAX_TOKENS} tokens, which is the limit. Revoke one.")
    if ticket:
        request.session["token_tickets"] = [*used[-_TICKETS_KEPT:], mark]
    return issue_token(user, name, ticket)


@login_required
@require_POST
@unlimited
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    if token := own_unless_gone(request, ApiToken, pk, owner="user"):
        token.delete()
    messages.success(request, "The token is revoked.")
    return redirect("account")
