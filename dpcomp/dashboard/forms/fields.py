from typing import Any

from django import forms


def text_field(
    label: str, help_text: str, placeholder: str = "", initial: str = ""
) -> forms.CharField:
    attrs = {"placeholder": placeholder, "spellcheck": "false"}
    return forms.CharField(
        label=label,
        help_text=help_text,
        initial=initial,
        required=False,
        widget=forms.TextInput(attrs),
    )


def offer(field: forms.Field, choices: Any) -> None:
    assert isinstance(field, forms.ChoiceField)
    field.choices = choices
