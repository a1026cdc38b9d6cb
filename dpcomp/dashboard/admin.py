"""The operator's view of what people contributed. It can be removed there, but not rewritten."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from dpcomp.accounts.models import ApiToken
from dpcomp.catalog.models import Contestant, Dataset
from dpcomp.experiments.contestants import withdraw
from dpcomp.experiments.submit import delete_dataset

admin.site.site_header = admin.site.site_title = "DPComp administration"


class _Unchangeable(admin.ModelAdmin):  # type: ignore[type-arg]
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(ApiToken)
class TokenAdmin(_Unchangeable):
    list_display = fields = ("user", "name", "created")


@admin.register(Dataset)
class DatasetAdmin(_Unchangeable):
    list_display = ("title", "owner", "public", "example", "created")
    list_filter = ("public", "example")
    search_fields = ("title", "owner__username")

    def delete_model(self, request: HttpRequest, obj: Dataset) -> None:
        delete_dataset(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Dataset]) -> None:
        for dataset in queryset:
            delete_dataset(dataset)


@admin.register(Contestant)
class ContestantAdmin(_Unchangeable):
    list_display = ("name", "version", "owner", "task", "review__status", "public", "created")
    list_filter = ("task", "review__status", "public")
    search_fields = ("name", "owner__username")
    actions = ("withdraw_selected",)

    @admin.action(description="Withdraw the selected submissions", permissions=["delete"])
    def withdraw_selected(self, request: HttpRequest, queryset: QuerySet[Contestant]) -> None:
        for contestant in queryset.exclude(owner=None):
            withdraw(contestant)
