"""The colours that plots and the page share."""

INK, MUTED, FAINT = "#1f2429", "#69727c", "#e6e8ea"

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#5d4a99", "#7a5c3e")
"""The first six are Okabe and Ito's, which most colour-blind readers can tell apart."""

_DASHES = ("solid", "dashed", "dotted", "dashdot")


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def dashes(index: int) -> str:
    """Tells apart the lines that share a colour."""
    return _DASHES[index // len(COLOURS) % len(_DASHES)]
