"""The fields that choose a workload."""

from typing import Any

from django import forms

from dpcomp.algorithms.ranges.common.workloads import BY_COLUMNS, STANDARD, TABLE
from dpcomp.catalog.models import SharedWorkload
from dpcomp.dashboard.forms.base import offer
from dpcomp.dashboard.forms.histogram import HistogramForm
from dpcomp.errors import InputError
from dpcomp.tasks.ranges.library.stored_workloads import (
    listed_ranges,
    store_workload,
    workload_names,
)
from dpcomp.tasks.ranges.workload_files import is_standard

_OFFERED = 20


class WorkloadForm(HistogramForm):
    placed: tuple[str, ...] = (*HistogramForm.placed, "workload")

    workload = forms.ChoiceField(
        label="Workload", required=False, help_text="The range queries whose answers are scored."
    )
    workload_file = forms.FileField(
        label="Or your own ranges",
        required=False,
        help_text="CSV of cell numbers from 0, ends included: lo,hi or lo0,hi0,lo1,hi1.",
    )

    def __init__(self, *args: Any, **more: Any) -> None:
        super().__init__(*args, **more)
        self._offer_workloads()

    def _offer_workloads(self) -> None:
        own = self.user.workloads.order_by("-pk").values_list("pk", "name")[:_OFFERED]
        choices = {"": f"Automatic: prefix in 1D, random in 2D, {TABLE} for categories"}
        choices |= {name: f"{name}: {meaning}" for name, meaning in STANDARD.items()}
        choices |= {str(pk): f"Your file {name}" for pk, name in own}
        for shared in SharedWorkload.objects.order_by("-pk")[:_OFFERED]:
            cells = f", for {shared.domain} cells" if shared.domain else ""
            choices[shared.generator or str(shared.file_id)] = f"Shared: {shared}{cells}"
        # An earlier experiment's choice stays on offer, however old it is.
        if (chosen := self.data.get("workload") or self.initial["workload"] or "").isdecimal():
            for pk, name in workload_names(self.user, [int(chosen[:18])]).items():
                choices.setdefault(str(pk), name)
        if is_standard(chosen):
            choices.setdefault(chosen, chosen)
        offer(self.fields["workload"], choices)

    def clean_workload_file(self) -> None:
        """A browser cannot refill a file field, so the file is stored and chosen in the list."""
        if upload := self.cleaned_data["workload_file"]:
            try:
                chosen = str(store_workload(upload, self.user).pk)
            except InputError as error:
                raise forms.ValidationError(str(error)) from error
            self._offer_workloads()
            self.data = self.data.copy()  # type: ignore[attr-defined]
            self.data["workload"] = self.cleaned_data["workload"] = chosen

    def options(self) -> Any:
        options = super().options()
        if (chosen := self.cleaned_data["workload"]).isdecimal():
            return options.changed(workload=listed_ranges(self.user, int(chosen)))
        return options if chosen else options.changed(workload=BY_COLUMNS)
