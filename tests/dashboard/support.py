"""Reading a page as a browser would."""

import json

from bs4 import BeautifulSoup


def parse(response):
    return BeautifulSoup(response.text, "html.parser")


def errors(response):
    """Each message by the name of the field beside it."""
    return {
        each.parent.select_one("[name]")["name"]: each.text
        for each in parse(response).select(".errorlist")
    }


def entered(response):
    """What the evaluation form would send, untouched."""
    form = parse(response).select_one("form.evaluation")
    values = {each["name"]: each.get("value", "") for each in form.select("input[type=text]")}
    for menu in form.select("select"):
        values[menu["name"]] = (menu.select_one("[selected]") or menu.option)["value"]
    values |= {"settle": "on"} if form.select("[name=settle][checked]") else {}
    return values | {"algorithms": [x["value"] for x in form.select("[name=algorithms][checked]")]}


def sent(form):
    """What a browser sends for this form, untouched."""
    values = {}
    for each in form.select("input[name]"):
        if each["type"] == "checkbox":
            if each.has_attr("checked"):
                values.setdefault(each["name"], []).append(each.get("value", "on"))
        elif each["type"] != "file":
            values[each["name"]] = each.get("value", "")
    values |= {each["name"]: each.text.removeprefix("\n") for each in form.select("textarea")}
    for menu in form.select("select"):
        values[menu["name"]] = (menu.select_one("[selected]") or menu.option)["value"]
    return values


def figures(response):
    scripts = parse(response).select("script[id^=figure-]")
    return {each["id"].removeprefix("figure-"): json.loads(each.string) for each in scripts}


def submitted(client, dataset, tab, **changes):
    form = parse(client.get(dataset.get_absolute_url(), {"task": tab})).select_one(
        "form.evaluation"
    )
    return client.post(form["action"], sent(form) | changes).url
