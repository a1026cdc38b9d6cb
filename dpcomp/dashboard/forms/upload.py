from django import forms


class UploadForm(forms.Form):
    file = forms.FileField(
        label="Your table",
        help_text="CSV, gzipped or not, with one row for each record. A .npy of counts works too.",
        error_messages={
            "required": "Choose a file to upload.",
            "empty": "The file is empty. Choose one that has a header and some rows.",
        },
    )
