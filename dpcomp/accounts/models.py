from django.contrib.auth.models import User
from django.db import models


class ApiToken(models.Model):
    """Only a token's hash is kept, so a copy of the database lets nobody in."""

    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=60, blank=True, help_text="What it is for.")
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"token {self.pk} of {self.user}"
