from django.apps import AppConfig


class ContestsConfig(AppConfig):
    name = "dpcomp.contests"

    def ready(self) -> None:
        from dpcomp.contests import deleting  # noqa: F401  It listens for what is deleted.
