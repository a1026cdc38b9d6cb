"""What the release did, and the rule by which today's code must agree with it.

The files in `recorded/`, `bundles/` and `plugin/` came from the released code, commit 698969f.
Never regenerate or edit them: a failure means that a user's script, link or stored result broke.
"""

import json
import math
from pathlib import Path

FOLDER = Path(__file__).parent


def recorded(name):
    return json.loads((FOLDER / "recorded" / f"{name}.json").read_text())


def assert_holds(released, today):
    found = list(differences(released, json.loads(json.dumps(today))))
    assert not found, "\n".join(["These differ from the release:", *found])


def differences(released, today, place=""):
    """A mapping may gain keys, and a list named `required` may lose items. The rest is fixed."""
    if isinstance(released, dict) and isinstance(today, dict):
        for key, value in released.items():
            if key not in today:
                yield f"{place}/{key} is gone"
            elif key == "required":
                yield from (f"{place} now requires {x}" for x in today[key] if x not in value)
            else:
                yield from differences(value, today[key], f"{place}/{key}")
    elif isinstance(released, list) and isinstance(today, list) and len(released) == len(today):
        for index, pair in enumerate(zip(released, today, strict=True)):
            yield from differences(*pair, f"{place}/{index}")
    elif not _same_value(released, today):
        yield f"{place} was {released!r} and is {today!r}"


def _same_value(released, today):
    if isinstance(released, float) and type(today) in (int, float):
        # An exact zero can come out as rounding error on another processor.
        return math.isclose(released, today, rel_tol=1e-9, abs_tol=1e-13)
    return released == today and isinstance(released, bool) == isinstance(today, bool)


def as_set(names):
    """As a mapping, so that more may join."""
    return dict.fromkeys(sorted(names), 1)


def keys_in(answer):
    """The path of every key in a JSON value. The items of a list share theirs."""
    return as_set(set(_key_paths(answer, "")))


def _key_paths(value, prefix):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield prefix + key
            yield from _key_paths(inner, f"{prefix}{key}.")
    elif isinstance(value, list):
        for inner in value:
            yield from _key_paths(inner, f"{prefix.removesuffix('.')}[].")
