from django.db import migrations


class Migration(migrations.Migration):
    """Revision 0 means that a setting has no outcome, which is untrue of those stored earlier."""

    dependencies = [("experiments", "0005_overtaking")]

    operations = [
        migrations.RunSQL(
            "UPDATE experiments_setting SET revision = 1 WHERE revision = 0", migrations.RunSQL.noop
        )
    ]
