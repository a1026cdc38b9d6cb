"""What the forms share."""

from typing import Any

from django import forms

from dpcomp.errors import InputError


class PlainForm(forms.Form):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.label_suffix = ""

    def refuse(self, error: InputError) -> None:
        """Show the message beside the field at fault, if the form has it."""
        self.add_error(error.field if error.field in self.fields else None, str(error))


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
