import django.db.models.deletion
import django.db.models.functions.datetime
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("experiments", "0007_visibility"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        # A default lets the migration be undone.
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterField(
                    name, "priority", models.PositiveSmallIntegerField(default=10)
                )
                for name in ("batch", "review")
            ]
        ),
        migrations.CreateModel(
            name="ReviewCase",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("benchmark", models.CharField(max_length=64)),
            ],
        ),
        migrations.CreateModel(
            name="Usage",
            fields=[
                (
                    "owner",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="usage",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "settled_at",
                    models.FloatField(
                        default=0, help_text="The Unix time at which that is forgotten."
                    ),
                ),
            ],
        ),
        migrations.RemoveIndex(
            model_name="batch",
            name="urgency",
        ),
        migrations.RemoveIndex(
            model_name="review",
            name="review_urgency",
        ),
        migrations.RemoveField(
            model_name="advice",
            name="crashes",
        ),
        migrations.RemoveField(
            model_name="advice",
            name="lease",
        ),
        migrations.RemoveField(
            model_name="advice",
            name="needs",
        ),
        migrations.RemoveField(
            model_name="batch",
            name="priority",
        ),
        migrations.RemoveField(
            model_name="lease",
            name="overtakes",
        ),
        migrations.RemoveField(
            model_name="review",
            name="crashes",
        ),
        migrations.RemoveField(
            model_name="review",
            name="lease",
        ),
        migrations.RemoveField(
            model_name="review",
            name="priority",
        ),
        migrations.AddField(
            model_name="batch",
            name="advice",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="batch",
                to="experiments.advice",
            ),
        ),
        migrations.AddField(
            model_name="batch",
            name="owner",
            field=models.ForeignKey(
                db_index=False,
                help_text="Who waits for it. Without one, it is background work.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="batches",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="batch",
            name="review",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="batch",
                to="experiments.review",
            ),
        ),
        migrations.AddField(
            model_name="batch",
            name="steps",
            field=models.BinaryField(
                db_default=b"", help_text="Those that are done, while more remain."
            ),
        ),
        migrations.AddField(
            model_name="lease",
            name="lane",
            field=models.CharField(db_default="", max_length=8),
        ),
        migrations.AddField(
            model_name="lease",
            name="process",
            field=models.PositiveIntegerField(
                db_default=0, help_text="The worker's id on its host."
            ),
        ),
        migrations.AlterField(
            model_name="batch",
            name="setting",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="batches",
                to="experiments.setting",
            ),
        ),
        migrations.AlterField(
            model_name="batch",
            name="state",
            field=models.CharField(
                choices=[
                    ("queued", "Queued"),
                    ("running", "Running"),
                    ("done", "Done"),
                    ("failed", "Failed"),
                    ("dropped", "Wanted only by cancelled experiments"),
                    ("deferred", "Background work that waits until someone looks for it"),
                ],
                default="queued",
                max_length=8,
            ),
        ),
        migrations.AlterField(
            model_name="batch",
            name="wave",
            field=models.PositiveSmallIntegerField(
                choices=[
                    (0, "First"),
                    (1, "Companions First"),
                    (2, "Early"),
                    (3, "Rest"),
                    (4, "Bulk First"),
                    (5, "Bulk Rest"),
                ]
            ),
        ),
        migrations.AlterField(
            model_name="review",
            name="queued",
            field=models.DateTimeField(db_default=django.db.models.functions.datetime.Now()),
        ),
        migrations.AddIndex(
            model_name="batch",
            index=models.Index(fields=["state", "owner", "wave", "seconds", "id"], name="urgency"),
        ),
        migrations.AddField(
            model_name="reviewcase",
            name="review",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="cases",
                to="experiments.review",
            ),
        ),
        migrations.AddField(
            model_name="reviewcase",
            name="setting",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="review_cases",
                to="experiments.setting",
            ),
        ),
    ]
