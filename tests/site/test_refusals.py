"""A full disk, at each place where a request writes. `tests/system` fills a real one."""

import errno
import sqlite3

import pytest
from django.contrib.sessions.models import Session
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.files.uploadhandler import TemporaryFileUploadHandler
from django.db import OperationalError

from dpcomp.accounts.access import sign_in_path
from dpcomp.catalog.models import Dataset, DatasetFile


def _no_space(*_, **__):
    raise OSError(errno.ENOSPC, "No space left on device")


def _database_full(*_, **__):
    cause = sqlite3.OperationalError("database or disk is full")
    cause.sqlite_errorname = "SQLITE_FULL"
    try:
        raise cause
    except sqlite3.Error as error:
        raise OperationalError(*error.args) from error


def _says_so(response):
    return (
        response.status_code == 503 and response["Retry-After"] and "disk is full" in response.text
    )


@pytest.mark.parametrize(
    "fault",
    [
        (TemporaryFileUploadHandler, "receive_data_chunk", _no_space),
        (DatasetFile, "save", _database_full),
    ],
)
def test_an_upload_is_refused_whole(as_owner, api, people, monkeypatch, settings, fault):
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE = 10
    monkeypatch.setattr(*fault)
    for client, path in ((as_owner, "/datasets/"), (api, "/api/v1/datasets")):
        client.raise_request_exception = False
        fields = {"file": SimpleUploadedFile("a.csv", people), "columns": "Age"}
        assert _says_so(client.post(path, fields))
    assert not Dataset.objects.exists()


def test_a_session_that_cannot_be_saved_is_not_the_visitor_s_fault(as_owner, owner, monkeypatch):
    monkeypatch.setattr(Session, "save", _database_full)
    assert _says_so(as_owner.get(sign_in_path(owner)))
