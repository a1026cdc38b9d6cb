"""A table in LaTeX. It needs no package, and users' text in it stays text."""

import unicodedata
from collections.abc import Sequence

from dpcomp.dashboard.paper.sheets import Bold

_SPELT = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    **{sign: f"${sign}$" for sign in "<>|"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},
    **{
        "\\": r"$\backslash$",
        "^": r"\^{}",
        "~": r"\~{}",
        "–": "--",
        '"': "''",
        "“": "``",
        "”": "''",
    },
    **{"ε": r"$\varepsilon$", "δ": r"$\delta$", "ρ": r"$\rho$", "φ": r"$\phi$", "Δ": r"$\Delta$"},
    **{"±": r"$\pm$", "×": r"$\times$", "†": r"$\dagger$", "−": "$-$"},
}
_ACCENTS = {"\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0308": '"'}


def latex_table(cells: Sequence[Sequence[str]], caption: str) -> str:
    """The first line is the header. Columns up to the algorithm's are words."""
    header, *lines = (" & ".join(map(_cell, line)) + r" \\" for line in cells)
    words = 1 + ([*cells[0], "Algorithm"].index("Algorithm") % len(cells[0]))
    table = [
        r"\begin{table}",
        r"\centering\small",
        *([rf"\caption{{{_escaped(caption)}}}"] if caption else []),
        rf"\begin{{tabular}}{{{('l' * words).ljust(len(cells[0]), 'r')}}}",
        *(r"\hline", header, r"\hline", *lines, r"\hline"),
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(table) + "\n"


def _cell(text: str) -> str:
    return rf"\textbf{{{_escaped(text)}}}" if isinstance(text, Bold) else _escaped(text)


def _escaped(text: str) -> str:
    return "".join(map(_letter, unicodedata.normalize("NFC", text)))


def _letter(letter: str) -> str:
    """One that plain LaTeX lacks becomes a question mark."""
    if letter in _SPELT or letter.isascii():
        return _SPELT.get(letter, letter if letter.isprintable() else " ")
    base, *marks = list(unicodedata.normalize("NFD", letter))
    is_accented = base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS
    return f"\\{_ACCENTS[marks[0]]}{{{base}}}" if is_accented else "?"
