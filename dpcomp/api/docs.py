"""The OpenAPI document as a page. The usual viewers load their scripts from another host."""

from collections import defaultdict
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from ninja import NinjaAPI
from ninja.openapi.docs import DocsBase

Node = dict[str, Any]


class OwnPage(DocsBase):
    def render_page(self, request: HttpRequest, api: NinjaAPI, **kwargs: Any) -> HttpResponse:
        document = api.get_openapi_schema()
        models, groups = document["components"]["schemas"], defaultdict(list)
        for path, methods in document["paths"].items():
            for method, operation in methods.items():
                place = {"method": method.upper(), "path": path}
                groups[operation["tags"][0]].append(place | _describe(operation, models))
        context = {
            "about": document["info"]["description"].split("\n\n"),
            "root": request.build_absolute_uri("/").removesuffix("/"),
            "groups": dict(groups),
        }
        return render(request, "api.html", context)


def _describe(operation: Node, models: Node) -> Node:
    given = {each["name"]: each["schema"] for each in operation["parameters"]}
    given |= _fields(operation.get("requestBody", {}), models)
    answers = operation["responses"]
    answered = _fields(answers[min(answers)], models)
    if item := answered.get("items", {}).get("items"):
        answered |= {f"items[].{k}": v for k, v in _properties(item, models).items()}
    return {
        "paragraphs": operation["description"].split("\n\n"),
        "needs_token": all(operation.get("security", [{}])),
        "statuses": sorted(answers),
        "tables": {"Request": _rows(given), "Answer": _rows(answered)},
    }


def _fields(body: Node, models: Node) -> Node:
    forms = body.get("content", {}).values()
    return next((_properties(form["schema"], models) for form in forms), {})


def _properties(schema: Node, models: Node) -> Node:
    model = models[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
    return dict(model.get("properties", {}))


def _rows(fields: Node) -> list[Node]:
    return [
        {"name": name, "type": _type(schema), "description": schema.get("description", "")}
        for name, schema in fields.items()
    ]


def _type(schema: Node) -> str:
    if kinds := schema.get("anyOf"):
        return " or ".join(map(_type, kinds))
    if values := schema.get("enum"):
        return ", ".join(values)
    return "file" if schema.get("format") == "binary" else str(schema.get("type", "object"))
