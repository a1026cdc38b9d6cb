"""Who sees a dataset or an experiment, as requests ask for it and answers report it."""

from typing import Any, Literal

from ninja import Field, Schema

from dpcomp.catalog.models import Dataset
from dpcomp.errors import InputError
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.publishing import shown_of_dataset, shown_of_experiment


class Visibility(Schema):
    visibility: str = Field("", description="public or private.")

    def wants_public(self, default: bool | None = None) -> bool:
        word = self.visibility.strip().lower()
        if not word and default is not None:
            return default
        if word not in ("public", "private"):
            raise InputError(
                f"Give the visibility as public or private, not “{word}”.", "visibility"
            )
        return word == "public"


class UploadVisibility(Visibility):
    visibility: str = Field("", description="public or private. Default: public.")


class ExperimentVisibility(Visibility):
    visibility: str = Field(
        "", description="public or private. The default depends on the dataset."
    )


class Seen(Schema):
    visibility: Literal["public", "private"]
    now_public: list[str] = Field(description="What anyone can now see, in sentences.")


def visibility_of(subject: Dataset | Experiment) -> str:
    return "public" if subject.public else "private"


def seen(dataset: Dataset, experiment: Experiment | None = None) -> dict[str, Any]:
    """The visibility is the experiment's, if there is one."""
    shown = shown_of_dataset(dataset) if dataset.public else []
    if experiment and experiment.public:
        shown += shown_of_experiment(experiment)
    return {"visibility": visibility_of(experiment or dataset), "now_public": shown}
