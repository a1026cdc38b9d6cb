from django import forms

from dpcomp.dashboard.forms.base import PlainForm, text_field


class ProgramForm(PlainForm):
    file = forms.FileField(
        label="Your program",
        help_text="One Python file, or a .zip or .tar.gz with a dpcomp.toml.",
        error_messages={"required": "Choose a file to submit.", "empty": "The file is empty."},
    )
    name = text_field(
        "Its name", "By default the file's. A name you used before gets a new version."
    )


class SubmissionForm(ProgramForm):
    draft = forms.BooleanField(label="Keep it as a private draft for now", required=False)
