"""A sheet as a file of one of the kinds for print."""

from dpcomp.dashboard.paper.latex import latex_table
from dpcomp.dashboard.paper.sheets import Sheet

KINDS = {"tex": "text/x-tex; charset=utf-8", "pdf": "application/pdf", "svg": "image/svg+xml"}
"""With their media types. The first is the table, and the others are the figure."""


def printed(sheet: Sheet, kind: str) -> bytes:
    if kind == "tex":
        return latex_table(sheet.cells(), sheet.caption).encode()
    from dpcomp.dashboard.paper.drawing import drawn, figure_bytes  # Matplotlib is slow to load.

    return figure_bytes(drawn(sheet), kind)
