"""The whole database as one zip file, which either kind of database and any later version reads.

A backup names its migrations. It is loaded into the tables as they were then, and migrated on.
"""

import base64
import json
import os
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, models, transaction
from django.db.migrations.executor import MigrationExecutor

from dpcomp.errors import InputError, one_line

FORMAT = 1
_MANIFEST = "backup.json"
_BYTES_AT_ONCE = 2**22
# Migrating fills these by itself.
_BOOKKEEPING = {"django_migrations", "django_content_type", "auth_permission"}
# SQLite stores the character, and PostgreSQL refuses it.
_NUL = re.compile(rb"(\\\\)|\\u0000")

Table = type[models.Model]


def back_up(path: Path) -> int:
    """Of one moment, while the site runs on. Returns the number of rows."""
    executor = MigrationExecutor(connection)
    if not (applied := sorted(executor.loader.applied_migrations)):
        raise InputError("There is no site here. Check DPCOMP_DATA_DIR and DATABASE_URL.")
    tables = _tables(executor, applied)
    try:
        # The last backup stays until the new one is whole. Only its owner may read either.
        with tempfile.TemporaryDirectory(dir=path.parent) as folder, _snapshot():
            (draft := Path(folder, "draft")).touch(0o600)
            with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                rows = {table._meta.db_table: _write(archive, table) for table in tables}
                manifest = {"format": FORMAT, "migrations": applied, "rows": rows}
                archive.writestr(_MANIFEST, json.dumps(manifest))
            with draft.open("rb") as written:
                os.fsync(written.fileno())
            draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    return sum(rows.values())


def restore(path: Path) -> int:
    """Into an empty database, wholly or not at all. Returns the number of rows."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(_MANIFEST))
            if manifest["format"] != FORMAT:
                raise _from_a_later_version()
            rows = _load(
                archive, [*map(tuple, manifest["migrations"])], sum(manifest["rows"].values())
            )
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, KeyError, TypeError, ValueError, EOFError) as error:
        raise InputError(f"{path} is damaged, or is no backup. Nothing was restored.") from error
    except (DataError, IntegrityError) as error:
        reason = one_line(error)
        raise InputError(f"The database refuses a row ({reason}). Nothing was restored.") from error
    call_command("migrate", verbosity=0)
    return rows


def _from_a_later_version() -> InputError:
    return InputError("This data comes from a later version of DPComp. Upgrade first.")


def _tables(executor: MigrationExecutor, migrations: list[Any]) -> list[Table]:
    if not set(migrations) <= set(executor.loader.graph.nodes):
        raise _from_a_later_version()
    then = executor.loader.project_state(migrations)
    return list(then.apps.get_models(include_auto_created=True))


@contextmanager
def _snapshot() -> Iterator[None]:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            # Not `atomic`, which here would lock out every writer.
            cursor.execute("BEGIN DEFERRED")
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")
        else:
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                yield


def _write(archive: zipfile.ZipFile, table: Table) -> int:
    fields, count = table._meta.concrete_fields, 0
    has_files = any(isinstance(field, models.BinaryField) for field in fields)
    rows = table._base_manager.order_by("pk").values(*(field.attname for field in fields))
    with archive.open(f"{table._meta.db_table}.jsonl", "w", force_zip64=True) as member:
        # Page by page, because without a cursor on the server a query is fetched whole.
        rest = rows
        while page := list(rest[: 1 if has_files else 1000]):
            for row in page:
                member.write(json.dumps(row, default=_as_text).encode() + b"\n")
            count += len(page)
            rest = rows.filter(pk__gt=page[-1][table._meta.pk.attname])
    return count


def _as_text(value: datetime | bytes | memoryview) -> str:
    return value.isoformat() if isinstance(value, datetime) else base64.b64encode(value).decode()


def _load(archive: zipfile.ZipFile, migrations: list[Any], expected: int) -> int:
    tables = _tables(MigrationExecutor(connection), migrations)
    _clear_empty_database()
    executor = MigrationExecutor(connection)
    newest = dict(sorted(migrations))
    executor.migrate(list(newest.items()))
    # Foreign keys are checked at the end of the transaction, so the order of tables is free.
    with transaction.atomic(), connection.cursor() as cursor:
        rows = 0
        for table in tables:
            with archive.open(f"{table._meta.db_table}.jsonl") as member:
                while lines := member.readlines(_BYTES_AT_ONCE):
                    rows += len(table._base_manager.bulk_create(_records(table, lines)))
        if rows != expected:
            raise ValueError("rows are missing")
        for statement in connection.ops.sequence_reset_sql(no_style(), tables):
            cursor.execute(statement)
    return rows


def _records(table: Table, lines: Iterable[bytes]) -> Iterator[models.Model]:
    fields = table._meta.concrete_fields
    spelt = [f for f in fields if isinstance(f, models.BinaryField | models.DateTimeField)]
    for field in spelt:
        # These models are copies made from migrations, and the stored time must stand.
        field.auto_now = field.auto_now_add = False  # type: ignore[union-attr]
    for line in lines:
        if connection.vendor != "sqlite":
            line = _NUL.sub(lambda found: found[1] or b" ", line)
        row = json.loads(line)
        yield table(**row | {f.attname: f.to_python(row[f.attname]) for f in spelt})


def _clear_empty_database() -> None:
    """Tables without rows may be left from `migrate`, or from a restore that failed."""
    ours = {*connection.introspection.django_table_names(), *_BOOKKEEPING}
    names, quote = connection.introspection.table_names(), connection.ops.quote_name
    with connection.cursor() as cursor:
        for name in set(names) - _BOOKKEEPING:
            cursor.execute(f"SELECT 1 FROM {quote(name)} LIMIT 1")
            if cursor.fetchone():
                raise InputError(
                    "This database holds data already, and a restore replaces nothing. Set "
                    "DPCOMP_DATA_DIR to a new folder, or DATABASE_URL to an empty database."
                )
    with connection.schema_editor() as editor:
        for name in ours.intersection(names):
            editor.execute(editor.sql_delete_table % {"table": quote(name)})
