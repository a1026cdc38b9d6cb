"""The fields that choose a workload."""

from typing import Any

from django import forms
from django.contrib.auth.models import User

from dpcomp.bench.ranges.workloads import STANDARD
from dpcomp.catalog.models import Dataset, SharedWorkload
from dpcomp.catalog.uploads import store_workload
from dpcomp.dashboard.forms.base import offer
from dpcomp.dashboard.forms.binning import BinningForm
from dpcomp.errors import InputError, blame
from dpcomp.experiments.workloads import listed_ranges, workload_names
from dpcomp.jobs.workloads import Ranges, is_standard

_OFFERED = 20


class WorkloadForm(BinningForm):
    workload = forms.ChoiceField(
        label="Workload", required=False, help_text="The range queries whose answers are scored."
    )
    workload_file = forms.FileField(
        label="Or your own ranges",
        required=False,
        help_text="CSV of cell numbers from 0, ends included: lo,hi or lo0,hi0,lo1,hi1.",
    )

    def __init__(self, dataset: Dataset, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(dataset, *args, **kwargs)
        self._user = user
        self._offer_workloads()

    def _offer_workloads(self) -> None:
        own = self._user.workloads.order_by("-pk").values_list("pk", "name")[:_OFFERED]
        choices = {"": "Automatic: prefix in 1D, random in 2D"}
        choices |= {name: f"{name}: {meaning}" for name, meaning in STANDARD.items()}
        choices |= {str(pk): f"Your file {name}" for pk, name in own}
        for shared in SharedWorkload.objects.order_by("-pk")[:_OFFERED]:
            cells = f", for {shared.domain} cells" if shared.domain else ""
            choices[shared.generator or str(shared.file_id)] = f"Shared: {shared}{cells}"
        # An earlier experiment's choice stays on offer, however old it is.
        if (chosen := self.data.get("workload") or self.initial.get("workload", "")).isdecimal():
            for pk, name in workload_names(self._user, [int(chosen[:18])]).items():
                choices.setdefault(str(pk), name)
        if is_standard(chosen):
            choices.setdefault(chosen, chosen)
        offer(self.fields["workload"], choices)

    def clean_workload_file(self) -> None:
        """A browser cannot refill a file field, so the file is stored and chosen in the list."""
        if upload := self.cleaned_data["workload_file"]:
            try:
                chosen = str(store_workload(upload, self._user).pk)
            except InputError as error:
                raise forms.ValidationError(str(error)) from error
            self._offer_workloads()
            self.data = self.data.copy()  # type: ignore[attr-defined]
            self.data["workload"] = self.cleaned_data["workload"] = chosen

    @property
    def chosen_file(self) -> int | None:
        chosen = self.cleaned_data["workload"]
        return int(chosen) if chosen.isdecimal() else None

    def chosen_workload(self) -> str | Ranges:
        with blame("workload"):
            file = self.chosen_file
            return listed_ranges(self._user, file) if file else self.cleaned_data["workload"]
