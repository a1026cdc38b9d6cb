"""The comparison behind every pin must notice each kind of break."""

import pytest

from tests.released.pins import assert_holds, keys_in

RELEASED = {"rows": [{"error": 2.0, "tied": True}], "name": "hb", "required": ["file"]}


@pytest.mark.parametrize(
    "change",
    [
        {"rows": []},
        {"rows": [{"error": 2.0}]},
        {"rows": [{"error": 2.00000001, "tied": True}]},
        {"rows": [{"error": None, "tied": True}]},
        {"rows": [{"error": 2.0, "tied": 1}]},
        {"name": "h"},
        {"required": ["file", "task"]},
    ],
)
def test_a_loss_or_a_change_breaks_a_pin(change):
    with pytest.raises(AssertionError, match="differ from the release"):
        assert_holds(RELEASED, RELEASED | change)


def test_additions_and_rounding_do_not():
    rows = [{"error": 2.0 + 1e-12, "tied": True, "new": 1}]
    assert_holds(RELEASED, RELEASED | {"rows": rows, "required": [], "new": 1})


def test_keys_are_found_at_any_depth():
    assert list(keys_in({"a": [{"b": 1}, {"c": {"d": 2}}]})) == ["a", "a[].b", "a[].c", "a[].c.d"]
