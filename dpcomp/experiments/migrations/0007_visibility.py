import re

from django.apps.registry import Apps
from django.db import migrations, models

# The notes of format 1 that quote nothing from a file but what its results show.
_PUBLIC_NOTE = re.compile(
    r"Dropped [\d,]+ (of [\d,]+ )?rows? (with a missing|that lack a value).*"
    r"|The bounds of .* were read from the data, which is not private\."
    r"|The classes(, and the bounds .*)? are read from the data, which is not private\..*"
    r"|Column .* holds text\. Its [\d,]+ categories stand in .*, which is not private\."
    r"|Clamped [\d,]+ rows? with .* into the nearest cell\."
    r"|Moved [\d,]+ values? of .* into its bounds \S+"
    r"|\S+ was not run: .*"
    r"|(These are too few trials|These comparisons would take too long|A site withholds a class"
    r"|No site of [\d,]+ has|The membership attack compares|The (width|share of zeros) is not used).*"
)


def keep_what_is_public(apps: Apps, schema_editor: object) -> None:
    """Save for what filled the explorer with a workload that is not shared."""
    shared = set(apps.get_model("catalog", "SharedWorkload").objects.values_list("file", flat=True))
    experiments = apps.get_model("experiments", "Experiment").objects
    for each in experiments.filter(dataset__public=True).iterator():
        file = each.details.get("workload_file")
        each.public = not (each.explored and file and file not in shared)
        each.public_notes = list(filter(_PUBLIC_NOTE.fullmatch, each.notes))
        each.save(update_fields=["public", "public_notes"])


def find_workload_files(apps: Apps, schema_editor: object) -> None:
    """A question knew its file of ranges by name alone."""
    files = apps.get_model("catalog", "WorkloadFile").objects.order_by("pk")
    for each in apps.get_model("experiments", "Advice").objects.defer("problem").iterator():
        named = files.filter(name=each.options["workload"], created__lte=each.created)
        if file := named.filter(owner=each.owner_id).last() or named.exclude(shared=None).last():
            each.job["workload_file"] = file.pk
            each.save(update_fields=["job"])


class Migration(migrations.Migration):
    dependencies = [("catalog", "0005_visibility"), ("experiments", "0006_first_revision")]

    operations = [
        migrations.AddField(
            model_name="experiment",
            name="public",
            field=models.BooleanField(
                db_default=False, help_text="Others see it, if they see its dataset."
            ),
        ),
        migrations.AddField(
            model_name="experiment",
            name="public_notes",
            field=models.JSONField(
                db_default=[], default=list, help_text="Those that quote nothing of the file."
            ),
        ),
        migrations.RunPython(keep_what_is_public, migrations.RunPython.noop),
        migrations.RunPython(find_workload_files, migrations.RunPython.noop),
    ]
