"""The released pages and API. Never regenerate the record: see pins.py."""

import re

from django.test import Client
from django.urls import is_valid_path

from tests.released.pins import as_set, assert_holds, recorded


def methods_of(path, user):
    """The paths name nothing that is stored, so a 404 from a view counts as taking the method."""
    if not is_valid_path(path):
        return {}
    taken = []
    for method in ("GET", "POST"):
        client = Client()
        client.force_login(user)
        if client.generic(method, path).status_code != 405:
            taken.append(method)
    return as_set(taken)


def fields_of(schema, models, prefix=""):
    """The types of a schema's fields at any depth, by their paths."""
    fields = {}
    for form in _forms(schema, models):
        if "items" in form:
            fields |= fields_of(form["items"], models, f"{prefix.removesuffix('.')}[].")
        for name, inner in form.get("properties", {}).items():
            fields[prefix + name] = as_set(x.get("type", "any") for x in _forms(inner, models))
            fields |= fields_of(inner, models, f"{prefix}{name}.")
    return fields


def _forms(schema, models):
    if "$ref" in schema:
        return _forms(models[schema["$ref"].rpartition("/")[2]], models)
    if parts := schema.get("anyOf") or schema.get("allOf"):
        return [form for part in parts for form in _forms(part, models)]
    return [schema]


def _schema_of(body):
    return next((each["schema"] for each in body.get("content", {}).values()), {})


def describe_operation(operation, models):
    query = [each for each in operation["parameters"] if each["in"] == "query"]
    body = _schema_of(operation.get("requestBody", {}))
    answers = operation["responses"]
    return {
        "query": as_set(each["name"] for each in query),
        "form": as_set(fields_of(body, models)),
        "required": [each["name"] for each in query if each["required"]]
        + [name for form in _forms(body, models) for name in form.get("required", [])],
        "statuses": as_set(answers),
        "answer": fields_of(_schema_of(answers[min(answers)]), models),
        "refusal": as_set(fields_of(_schema_of(answers.get("400", {})), models)),
    }


def describe_api():
    document = Client().get("/api/v1/openapi.json").json()
    models = document["components"]["schemas"]
    return {
        f"{method.upper()} {re.sub(r'{[^}]*}', '{}', path)}": describe_operation(operation, models)
        for path, methods in document["paths"].items()
        for method, operation in methods.items()
    }


def test_every_page_keeps_its_address_and_methods(owner):
    released = recorded("routes")["pages"]
    assert_holds(released, {path: methods_of(path, owner) for path in released})


def test_the_api_keeps_its_routes_fields_and_answers(db):
    assert_holds(recorded("routes")["api"], describe_api())


def test_the_api_keeps_its_page(db):
    assert Client().get("/api/v1/docs").status_code == 200
