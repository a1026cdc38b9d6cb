from typing import Any

from django import forms
from django.contrib.auth.models import User

from dpcomp.contests.hosting import ContestOptions
from dpcomp.dashboard.forms.base import PlainForm, offer, text_field

_HELP = {name: each.help for name, each in ContestOptions.declared().items()}


def _time_field(label: str, help_text: str) -> forms.CharField:
    widget = forms.TextInput({"type": "datetime-local"})
    return forms.CharField(label=label, help_text=help_text, widget=widget, required=False)


class ContestForm(PlainForm):
    title = text_field("Title", "")
    description = forms.CharField(
        help_text=_HELP["description"], widget=forms.Textarea({"rows": 6}), required=False
    )
    benchmark = forms.ChoiceField(help_text=_HELP["benchmark"])
    target = text_field("Accuracy target", _HELP["target"], "None")
    opens = _time_field("Opens, in UTC", "Leave it empty to open now.")
    closes = _time_field("Closes, in UTC", "")
    entries_per_day = text_field("Entries per day", _HELP["entries_per_day"], initial="3")

    def __init__(self, host: User, *args: Any, **more: Any) -> None:
        super().__init__(*args, **more)
        self.offered = host.benchmarks.filter(cases__is_hidden=True).distinct()
        if not self.is_bound:
            self.offered = self.offered.filter(contest=None)
        offer(self.fields["benchmark"], [(each.name, each.name) for each in self.offered])
