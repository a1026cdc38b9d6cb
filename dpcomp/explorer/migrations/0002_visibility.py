from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("experiments", "0007_visibility"),
        ("explorer", "0001_initial"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="shape",
            name="finest",
        ),
        migrations.AddField(
            model_name="case",
            name="experiments",
            field=models.ManyToManyField(
                help_text="Without those that only fill gaps.",
                related_name="cases",
                to="experiments.experiment",
            ),
        ),
        migrations.AlterField(
            model_name="shape",
            name="axes",
            field=models.JSONField(help_text="A table's cases may have other numbers of cells."),
        ),
    ]
