from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, SetPasswordForm
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_GET, require_POST

from dpcomp.accounts.access import issue_token, signed_in, user_of_link
from dpcomp.accounts.forms import PASSWORD_HELP, SignUpForm, TokenForm

MAX_TOKENS = 20


def sign_in(request: HttpRequest) -> HttpResponse:
    context = {"may_sign_up": settings.SIGN_UP}
    view = LoginView.as_view(template_name="accounts/sign_in.html", extra_context=context)
    return view(request)  # type: ignore[return-value]


@require_GET
def follow_link(request: HttpRequest, signed: str) -> HttpResponse:
    if user := user_of_link(signed):
        login(request, user)
        return redirect("home")
    context = {"form": AuthenticationForm(), "expired": True, "may_sign_up": settings.SIGN_UP}
    return render(request, "accounts/sign_in.html", context, status=403)


@sensitive_post_parameters()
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
def change_password(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    # The local owner signs in by a link, and has no old password to give.
    kind = PasswordChangeForm if user.has_usable_password() else SetPasswordForm
    form = kind(user, request.POST or None, label_suffix="")
    _brief_help(form, "new_password1", "new_password2")
    if not form.is_valid():
        return _form_page(request, "accounts/password.html", form)
    update_session_auth_hash(request, form.save())
    messages.success(request, "Your password is changed. Other browsers are signed out.")
    return redirect("account")


def _brief_help(form: forms.BaseForm, password: str, repetition: str) -> None:
    form.fields[password].help_text, form.fields[repetition].help_text = PASSWORD_HELP, ""


def _form_page(request: HttpRequest, template: str, form: forms.BaseForm) -> HttpResponse:
    return render(request, template, {"form": form}, status=400 if form.is_bound else 200)


@never_cache
@login_required
def account(request: HttpRequest) -> HttpResponse:
    """A post makes a token, which this one answer shows and nothing stores."""
    user, token = signed_in(request), None
    form = TokenForm(request.POST or None, label_suffix="")
    if form.is_valid() and user.api_tokens.count() >= MAX_TOKENS:
        form.add_error("name", f"You have {MAX_TOKENS} tokens, which is the limit. Revoke one.")
    if form.is_valid():
        token, form = issue_token(user, form.cleaned_data["name"]), TokenForm(label_suffix="")
    context = {
        "form": form,
        "new_token": token,
        "tokens": user.api_tokens.order_by("-pk"),
        "submissions": user.submissions.select_related("review").order_by("-pk"),
        "datasets": user.datasets.defer("summary").order_by("-pk"),
    }
    return render(request, "accounts/account.html", context, status=400 if form.errors else 200)


@login_required
@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(signed_in(request).api_tokens, pk=pk).delete()
    messages.success(request, "The token is revoked.")
    return redirect("account")
