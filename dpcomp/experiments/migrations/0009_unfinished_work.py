from typing import Any

from django.db import migrations
from django.db.models import OuterRef


def requeue(apps: Any, editor: Any) -> None:
    """Unfinished trials get their owner, and unfinished reviews and questions a batch."""
    Advice, Batch, Entry, Lease, Review = (
        apps.get_model("experiments", name)
        for name in ("Advice", "Batch", "Entry", "Lease", "Review")
    )
    live = ("queued", "running")
    waiting = Entry.objects.filter(
        setting=OuterRef("setting"), experiment__cancelled=False, experiment__owner__isnull=False
    )
    Batch.objects.filter(state__in=live).update(
        state="queued", lease=None, owner=waiting.values("experiment__owner")[:1]
    )
    Lease.objects.all().delete()
    in_steps = {"sample": 0, "runs": 0, "wave": 3, "seconds": 30}
    reviews = Review.objects.filter(status__in=live)
    for review in reviews.select_related("contestant"):
        owner = review.contestant.owner_id
        needs = "sandbox" if owner else review.contestant.digest[:12]
        Batch.objects.create(review=review, owner_id=owner, needs=needs, **in_steps)
    reviews.update(
        status="queued", stage="conformance", progress=0, journal={}, audit=None, results={}
    )
    for advice in Advice.objects.filter(status__in=live):
        Batch.objects.create(advice=advice, owner_id=advice.owner_id, **in_steps)


class Migration(migrations.Migration):
    dependencies = [("experiments", "0008_one_queue")]
    operations = [migrations.RunPython(requeue, migrations.RunPython.noop)]
