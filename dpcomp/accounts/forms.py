from django import forms
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User

from dpcomp.accounts.access import OWNER

PASSWORD_HELP = "At least 8 characters. Not a common one, not all digits, and not like your name."


class SignUpForm(UserCreationForm):  # type: ignore[type-arg]
    def clean_username(self) -> str:
        # Whoever held this name would be taken for the site's operator.
        if User.normalize_username(self.cleaned_data["username"]).lower() == OWNER:
            raise forms.ValidationError("That name is kept for the site's operator.")
        return super().clean_username()


class TokenForm(forms.Form):
    name = forms.CharField(label="What the new token is for", max_length=60, required=False)
    ticket = forms.CharField(widget=forms.HiddenInput, required=False, max_length=60)
