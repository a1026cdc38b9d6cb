"""How figures, epsilons and algorithms are written on a page."""

import json
import math
import re
from typing import Any

from django import template
from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from dpcomp.algorithms.base import shown_parameter
from dpcomp.bench.results import Row, epsilon_of
from dpcomp.bench.task import title_of
from dpcomp.catalog.models import Contestant
from dpcomp.dashboard.figures.standings import contestant_mark
from dpcomp.dashboard.figures.theme import mark_of
from dpcomp.dashboard.links import link_to, view_query
from dpcomp.experiments.models import Experiment
from dpcomp.export import entry_name, figure_text, share_text

register = template.Library()
register.filter("entry_name", entry_name)
register.filter("figure", figure_text)
register.filter("release_link", link_to)
register.filter("view_query", view_query)
register.filter("shown_parameter", shown_parameter)
register.filter("share", share_text)
register.filter("title_of", title_of)


@register.filter
def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:z.1%}"


@register.filter
def points(difference: float | None) -> str:
    """A difference of two shares, in percentage points."""
    return "–" if difference is None else f"{100 * difference:+z.1f}".replace("-", "−")


@register.filter
def exact(value: float | str | None) -> str:
    """A value from the data, or an epsilon, without rounding that a reader would notice."""
    if value is None or isinstance(value, str):
        return value or ""
    return f"{value:,.10g}" if abs(value) >= 10_000 else f"{value:.10g}"


@register.filter
def level_in(epsilon: float | Row, experiment: Experiment) -> str:
    """A row's or a setting's level of privacy, as the experiment's ε or ρ."""
    held = epsilon_of(epsilon) if isinstance(epsilon, dict) else epsilon
    return exact(experiment.privacy_target.level(held) or None)


@register.filter
def share_of(error: float, records: int) -> str:
    return f"{figure_text(100 * error / records)}%" if records else "–"


@register.filter
def colour(label: str) -> str:
    return mark_of(label).colour


@register.filter
def mark_colour(contestant: Contestant) -> str:
    return contestant_mark(contestant).colour


@register.filter
def times(ratio: float) -> str:
    return f"{ratio:.2f}" if ratio < 10 else figure_text(ratio)


@register.filter
def milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:,.{2 if seconds < 0.001 else 1}f} ms"


@register.filter
def on_lines(parts: str) -> str:
    return parts.replace(", ", "\n")


@register.filter
def cells(axes: list[dict[str, Any]]) -> str:
    return " × ".join(f"{axis['cells']:,}" for axis in axes)


@register.filter
def separator_name(separator: str | None) -> str:
    names = {",": "commas", ";": "semicolons", "\t": "tabs", " ": "spaces"}
    return names.get(separator or "", f"“{separator}”")


@register.filter
def as_json(value: Any) -> str:
    """For an attribute. The template escapes it."""
    return json.dumps(value)


@register.filter
def with_code(text: str) -> SafeString:
    """A docstring's words, with what stands in backticks as code."""
    pieces = re.findall(r"([^`]*)(?:`([^`]*)`)?", text)
    return format_html_join("", "{}<code>{}</code>", pieces)


@register.filter
def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:,.1f} h"


@register.filter
def odds(epsilon: float) -> str:
    """The factor by which ε lets one record change any outcome's probability."""
    if epsilon > 20:
        return f"10^{epsilon / math.log(10):,.0f}"
    return f"{math.exp(epsilon):,.{max(1, 2 - math.ceil(math.log10(epsilon)))}f}"


@register.filter
def lower_first(sentence: str) -> str:
    return sentence[:1].lower() + sentence[1:]


@register.filter
def on_rows(notes: list[str]) -> list[str]:
    """The notes that count dropped and clamped rows."""
    return [note for note in notes if note.startswith(("Dropped ", "Clamped ", "Moved "))]


@register.filter
def grouped(number: str) -> str:
    """With a thousands mark even where `exact` leaves it out, as it must for a year."""
    return f"{int(number):,}" if number.isdecimal() else number
