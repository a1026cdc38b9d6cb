"""What the forms share."""

from collections.abc import Callable
from typing import Any, TypeVar

from django import forms

from dpcomp.errors import InputError

_Result = TypeVar("_Result")


class PlainForm(forms.Form):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.label_suffix = ""

    def __getitem__(self, name: str) -> forms.BoundField:
        """A choice that is no longer on offer stays chosen, and is refused if it is sent.

        A browser would otherwise choose a menu's first entry without a word.
        """
        bound = super().__getitem__(name)
        if isinstance(field := bound.field, forms.ChoiceField):
            chosen = value if isinstance(value := bound.value(), list | tuple) else [value]
            lost = [each for each in chosen if each and not field.valid_value(each)]
            offered: Any = field.choices
            field.widget.choices = [*offered, *((x, f"{x} (not available now)") for x in lost)]
            field.error_messages["invalid_choice"] = "“%(value)s” is not available. Choose again."
        return bound

    def attempt(self, action: Callable[[], _Result]) -> _Result | None:
        """The action's result, or None if the form or the action refuses what was sent."""
        try:
            return action() if self.is_valid() else None
        except InputError as error:
            self.refuse(error)
            return None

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
