from django.apps import AppConfig


class ExperimentsConfig(AppConfig):
    name = "dpcomp.experiments"

    def ready(self) -> None:
        from dpcomp.experiments import blocking  # noqa: F401  It listens for blocked accounts.
