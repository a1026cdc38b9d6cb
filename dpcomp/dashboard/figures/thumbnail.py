"""The shape of some data as inline SVG, so that the home page needs no script."""

from collections.abc import Sequence

import numpy as np
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from numpy.typing import NDArray

from dpcomp.privacy.noise import Floats

_BARS, _HEIGHT = 160, 60
_SQUARES, _SHADES = 64, 6


def thumbnail(histogram: NDArray[np.int64]) -> SafeString:
    counts = histogram.astype(float)
    return _svg(*(_outline(counts) if counts.ndim == 1 else _shades(counts)))


def bars(sizes: Sequence[int]) -> SafeString:
    """The classes, from the largest down."""
    tops = [_HEIGHT * (1 - size / max(sizes)) for size in sorted(sizes, reverse=True)]
    outline = "".join(
        f"M{8 * at + 1} {_HEIGHT}V{top:.1f}h6V{_HEIGHT}z" for at, top in enumerate(tops)
    )
    return _svg(8 * len(sizes), _HEIGHT, [(outline, 1)])


def _svg(width: int, height: int, paths: list[tuple[str, float]]) -> SafeString:
    return format_html(
        '<svg viewBox="0 0 {} {}" preserveAspectRatio="none" aria-hidden="true">{}</svg>',
        width,
        height,
        format_html_join("", '<path d="{}" fill-opacity="{}"/>', paths),
    )


def _outline(counts: Floats) -> tuple[int, int, list[tuple[str, float]]]:
    peaks = _peaks(counts, _BARS)
    tops = _HEIGHT * (1 - peaks / max(1, peaks.max()))
    steps = "".join(f"V{top:.1f}h1" for top in tops)
    return len(peaks), _HEIGHT, [(f"M0 {_HEIGHT}{steps}V{_HEIGHT}z", 1)]


def _shades(counts: Floats) -> tuple[int, int, list[tuple[str, float]]]:
    image = np.log1p(_peaks(counts, _SQUARES)).T[::-1]
    levels = np.ceil(_SHADES * image / max(1, image.max()))
    paths = []
    for shade in range(1, _SHADES + 1):
        # Runs of equal squares along a row share one rectangle.
        changes = np.argwhere(np.diff(levels == shade, prepend=False, append=False))
        runs = zip(changes[0::2], changes[1::2, 1], strict=True)
        outline = "".join(f"M{start} {row}H{end}v1H{start}z" for (row, start), end in runs)
        paths.append((outline, round(shade / _SHADES, 2)))
    return image.shape[1], image.shape[0], paths


def _peaks(counts: Floats, most: int) -> Floats:
    for axis, side in enumerate(counts.shape):
        counts = np.maximum.reduceat(counts, np.arange(0, side, -(-side // most)), axis=axis)
    return counts
