"""The form that starts a classification."""

from typing import Any

from dpcomp.bench.plan import default_labels
from dpcomp.tasks.ensembles.options import FOLDS
from dpcomp.tasks.labelled.form import LabelledForm
from dpcomp.tasks.labelled.options import NO_TAXONOMY


class EnsembleForm(LabelledForm):
    page_template, in_place_of_split = "ensembles/form.html", ("folds", FOLDS)

    def __init__(self, *args: Any, **more: Any) -> None:
        super().__init__(*args, **more)
        self.fields["taxonomy"].widget.attrs["placeholder"] = (
            '{"categorical": {"colour": {"name": "any", "children": [{"name": "red"}, '
            '{"name": "blue"}]}},\n "numeric_bounds": {"age": {"min": 0, "max": 120}}}'
        )
        if self.initial["taxonomy"] == NO_TAXONOMY:
            self.initial["taxonomy"] = None

    def defaults(self) -> dict[str, Any]:
        example, schemes = self.dataset.table_example, default_labels(self.task.name)
        taxonomy = example and example.taxonomy_text()
        return super().defaults() | {"schemes": schemes, "taxonomy": taxonomy}

    def given(self) -> dict[str, Any]:
        return super().given() | ({"taxonomy": NO_TAXONOMY} if self.is_emptied("taxonomy") else {})
