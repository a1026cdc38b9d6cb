from django.apps.registry import Apps
from django.db import migrations, models


def keep_the_default_of_the_api(apps: Apps, schema_editor: object) -> None:
    apps.get_model("catalog", "Dataset").objects.filter(public=True).update(public_by_default=True)


def forget_what_the_withdrawn_declared(apps: Apps, schema_editor: object) -> None:
    blank = {"summary": "", "citation": "", "public": [], "parameters": {}, "suffix": ""}
    for each in apps.get_model("catalog", "Contestant").objects.filter(withdrawn=True):
        each.about = blank | {"dimensions": each.about["dimensions"]}
        each.save(update_fields=["about"])


class Migration(migrations.Migration):
    dependencies = [("catalog", "0004_reading_overrides")]

    operations = [
        migrations.AlterField(
            model_name="dataset",
            name="public",
            field=models.BooleanField(default=False, help_text="Its owner has published it."),
        ),
        migrations.AddField(
            model_name="dataset",
            name="public_by_default",
            field=models.BooleanField(
                db_default=False, help_text="The API published it, and so publishes what follows."
            ),
        ),
        migrations.RunPython(keep_the_default_of_the_api, migrations.RunPython.noop),
        migrations.RunPython(forget_what_the_withdrawn_declared, migrations.RunPython.noop),
    ]
