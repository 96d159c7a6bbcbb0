"""A table as LaTeX floats. It needs booktabs alone, and compiles under pdflatex whatever its text."""

import re
import unicodedata

from hardcase.reports.floats import pieces
from hardcase.reports.table import Shown, Table, plain

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa mu nu xi pi rho sigma tau upsilon phi chi psi "
    "omega Gamma Delta Theta Xi Pi Sigma Upsilon Phi Psi Omega"
)
_MATH = {
    **{
        unicodedata.lookup(f"GREEK {'SMALL' if name.islower() else 'CAPITAL'} LETTER {name}"): name
        for name in _GREEK.split()
    },
    **{"\N{GREEK SMALL LETTER LAMDA}": "lambda", "\N{GREEK CAPITAL LETTER LAMDA}": "Lambda"},
    **{"±": "pm", "\N{MULTIPLICATION SIGN}": "times", "≤": "leq", "≥": "geq", "≈": "approx", "∞": "infty"},
    **{"↑": "uparrow", "↓": "downarrow", "→": "rightarrow", "·": "cdot", "†": "dagger", "‡": "ddagger"},
}
_CHARACTERS = {
    **{char: f"\\{char}" for char in "#$%&_{}"},
    **{char: f"{{{char}}}" for char in "[]*`"},  # after a line's end or a `!`, these would be syntax
    **{char: f"$\\{name}$" for char, name in _MATH.items()},
    **{"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\texttt{\char34}"},
    **{"ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}", "æ": r"\ae{}", "Æ": r"\AE{}"},
    **{"\N{EN DASH}": "--", "\N{EM DASH}": "---", "\N{MINUS SIGN}": "$-$", "…": r"\dots{}"},
    **{"\N{RIGHT SINGLE QUOTATION MARK}": "'", "“": "``", "”": "''"},
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)

# With graphicx, a table that is wider than the text shrinks to fit.
_SHRINK = (
    "\\providecommand{\\resizebox}[3]{#3}%\n"
    r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
)


def as_latex(table: Table) -> str:
    return "\n".join(map(_float, pieces(table)))


def _float(table: Table) -> str:
    alignment = "".join("l" if column.left else "r" for column in table.columns)
    lines = [r"\begin{table}", r"\centering\small", rf"\caption{{{escape(table.title)}}}"]
    lines += [_SHRINK, rf"\begin{{tabular}}{{l{alignment}}}", r"\toprule", *_groups(table)]
    lines.append(_row(*map(escape, (table.stub, *(column.title for column in table.columns)))))
    for section in table.sections:
        lines.append(r"\midrule\midrule" if section.apart else r"\midrule")
        if section.title:
            lines.append(_row(_span(1 + len(table.columns), "l", rf"\textit{{{escape(section.title)}}}")))
        lines += [_row(escape(name), *map(_cell, cells)) for name, cells in table.shown(section)]
    lines += [r"\bottomrule", r"\end{tabular}}"]
    if table.notes:
        lines += [r"\par\smallskip\raggedright\footnotesize", *map(escape, table.notes)]
    return "\n".join([*lines, r"\end{table}", ""])


def escape(text: str) -> str:
    """ASCII only. A character that pdflatex's standard fonts lack is given by its code point."""
    unjoined = re.split(r"(?<=-)(?=-)", unicodedata.normalize("NFC", plain(text)))
    return "{}".join("".join(map(_character, part)) for part in unjoined)


def _character(char: str) -> str:
    if char in _CHARACTERS or char.isascii():
        return _CHARACTERS.get(char, char)
    base, *marks = list(unicodedata.normalize("NFD", char))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    return f"{{[U+{ord(char):04X}]}}"


def _groups(table: Table) -> list[str]:
    headings, rules, first = [], [], 2
    for group, span in table.groups:
        headings.append(_span(span, "c", escape(group)))
        rules += [rf"\cmidrule(lr){{{first}-{first + span - 1}}}"] if group else []
        first += span
    return [_row("", *headings), " ".join(rules)] if headings else []


def _span(count: int, alignment: str, text: str) -> str:
    return rf"\multicolumn{{{count}}}{{{alignment}}}{{{text}}}"


def _row(*cells: str) -> str:
    return " & ".join(cells) + r" \\"


def _cell(cell: Shown) -> str:
    value = escape(re.sub(r"(?<![^\s\[(])-(?=\d)", "\N{MINUS SIGN}", cell.value))
    value = rf"\textbf{{\boldmath {value}}}" if cell.best else value
    return rf"{value} $\pm$ {cell.deviation}" if cell.deviation else value
