"""The operator's view of what people contributed. It can be removed there, but not rewritten."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest

from dpcomp.accounts.models import ApiToken
from dpcomp.bundled import examples
from dpcomp.bundled.table_examples import table_examples
from dpcomp.catalog.models import Contestant, Dataset
from dpcomp.contests.models import Contest, CustomBenchmark
from dpcomp.experiments.blocking import delete_account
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


class _Removing(admin.ModelAdmin):  # type: ignore[type-arg]
    """Deleting one row or several does what the owner's own button does."""

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        for each in queryset:
            self.delete_model(request, each)


admin.site.unregister(User)


@admin.register(User)
class AccountAdmin(_Removing, UserAdmin):  # type: ignore[type-arg]
    def delete_model(self, request: HttpRequest, obj: User) -> None:
        delete_account(obj)


@admin.register(Dataset)
class DatasetAdmin(_Removing, _Unchangeable):
    list_display = ("title", "owner", "public", "example", "created")
    list_filter = ("public", "example")
    search_fields = ("title", "owner__username")

    def has_delete_permission(self, request: HttpRequest, obj: Dataset | None = None) -> bool:
        is_bundled = obj and obj.example and obj.source in {*examples(), *table_examples()}
        return not is_bundled and super().has_delete_permission(request, obj)

    def delete_model(self, request: HttpRequest, obj: Dataset) -> None:
        delete_dataset(obj)


@admin.register(Contestant)
class ContestantAdmin(_Removing, _Unchangeable):
    list_display = ("name", "version", "owner", "task", "review__status", "public", "created")
    list_filter = ("task", "review__status", "public")
    search_fields = ("name", "owner__username")
    actions = ("withdraw_selected",)

    def has_delete_permission(self, request: HttpRequest, obj: Contestant | None = None) -> bool:
        return not (obj and obj.is_built_in) and super().has_delete_permission(request, obj)

    def delete_model(self, request: HttpRequest, obj: Contestant) -> None:
        withdraw(obj)
        self.message_user(request, f"The name and version of {obj} stay, marked as withdrawn.")

    @admin.action(description="Withdraw the selected submissions", permissions=["delete"])
    def withdraw_selected(self, request: HttpRequest, queryset: QuerySet[Contestant]) -> None:
        self.delete_queryset(request, queryset.exclude(owner=None))


@admin.register(CustomBenchmark)
class BenchmarkAdmin(_Unchangeable):
    list_display = fields = ("name", "owner", "task", "public", "created")


@admin.register(Contest)
class ContestAdmin(_Unchangeable):
    list_display = fields = ("title", "host", "benchmark", "opens", "closes")
