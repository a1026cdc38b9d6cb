from django.contrib.auth.models import User


def take_turn(owner: User) -> None:
    """One person's transactions take turns, so that they cannot pass a quota together."""
    User.objects.select_for_update(no_key=True).get(pk=owner.pk)
