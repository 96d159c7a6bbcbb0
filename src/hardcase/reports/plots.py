"""The one plotting style, and a plot's files. Importing this loads matplotlib, which takes half a second.

with plotting() as figure:
    axes = figure.subplots()
    band(axes, x, by_seed, "name", 0)
    legend(figure)
    files = plot_files(figure, "plots/name")
"""

import contextlib
import io
import math
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.rcsetup import cycler
from matplotlib.ticker import NullFormatter, StrMethodFormatter
from numpy.typing import ArrayLike

from hardcase.reports.palette import COLOURS, FAINT, INK, MUTED, colour, dashes
from hardcase.reports.table import plain

_STYLE: Any = {
    "text.parse_math": False,  # names come from users and models
    "text.usetex": False,
    "font.family": "sans-serif",
    "font.size": 9,
    "text.color": INK,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": MUTED,
    "axes.linewidth": 0.6,
    "axes.labelcolor": INK,
    "axes.titlesize": 9.5,
    "axes.titlelocation": "left",
    "axes.formatter.useoffset": False,
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "grid.color": FAINT,
    "grid.linewidth": 0.6,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "lines.linewidth": 1.5,
    "lines.markersize": 4,
    "legend.frameon": False,
    "savefig.dpi": 170,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.fonttype": "none",
    "svg.hashsalt": "hardcase",
}
_LONGEST_LABEL = 70


@contextlib.contextmanager
def plotting(width: float = 5.5, height: float = 3.4) -> Iterator[Figure]:
    """In inches. Draw and save within the block: matplotlib reads the style at both times."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield Figure((width, height), layout="constrained")


def band(axes: Axes, x: ArrayLike, by_seed: ArrayLike, name: str, index: int, **line: Any) -> None:
    """The mean of the seeds' curves and one standard deviation about it, in the `index`-th look."""
    curves = np.atleast_2d(np.asarray(by_seed, float))
    mean = curves.mean(axis=0)
    axes.plot(x, mean, **{"color": colour(index), "linestyle": dashes(index), **line}, gid=plain(name))
    if len(curves) > 1:
        spread = curves.std(axis=0, ddof=1)
        step: Any = "post" if line.get("drawstyle") == "steps-post" else None
        shade = line.get("color", colour(index))
        axes.fill_between(x, mean - spread, mean + spread, color=shade, alpha=0.12, linewidth=0, step=step)


def legend(figure: Figure) -> None:
    """Below the panels, with each name of a `band` once."""
    lines = {line.get_gid(): line for axes in figure.axes for line in axes.lines if line.get_gid()}
    labels = [shortened(str(name)) for name in lines]
    handles: Sequence[Line2D] = list(lines.values())
    if labels:
        abreast = max(1, int(figure.get_figwidth() / (0.7 + 0.075 * max(map(len, labels)))))
        rows = math.ceil(len(labels) / abreast)
        figure.set_figheight(figure.get_figheight() + 0.2 * rows)
        figure.legend(handles, labels, loc="outside lower center", ncols=math.ceil(len(labels) / rows))


def plain_numbers(axis: Axis) -> None:
    """For a logarithmic axis, whose own labels would be mathtext."""
    axis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axis.set_minor_formatter(NullFormatter())


def plot_files(figure: Figure, stem: str) -> dict[str, bytes]:
    """The contents of `stem`.png and .pdf, by name. The same plot gives the same bytes."""
    return {
        f"{stem}.png": _saved(figure, "png", {}),
        f"{stem}.pdf": _saved(figure, "pdf", {"CreationDate": None}),
    }


def inline_svg(figure: Figure) -> Markup:
    text = _saved(figure, "svg", dict.fromkeys(("Date", "Creator", "Format", "Type"))).decode()
    return Markup(text[text.index("<svg") :])


def _saved(figure: Figure, kind: str, metadata: dict[str, None]) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format=kind, metadata=metadata)
    figure.set_layout_engine("none")  # the layout is half of the work, and holds for every format
    return file.getvalue()


def shortened(name: str) -> str:
    half = _LONGEST_LABEL // 2
    return name if len(name) <= _LONGEST_LABEL else f"{name[:half]}…{name[-half:]}"
