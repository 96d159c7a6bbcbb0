"""One table in every format, with text that each of them could take for syntax."""

import csv
import io
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from rich.console import Console

from hardcase.errors import HardcaseError
from hardcase.reports import plots
from hardcase.reports.floats import pieces
from hardcase.reports.folder import publish
from hardcase.reports.latex import as_latex
from hardcase.reports.statistics import Spread
from hardcase.reports.table import Column, Line, Section, Table
from hardcase.reports.terminal import show_table
from hardcase.reports.writers import as_csv, as_html, as_markdown, table_files

HOSTILE = [
    "<script>alert(1)</script>",
    r"\input{secrets} $\frac{ % & # _ ^ ~ }}",
    '=HYPERLINK("x","y")',
    "[1cm] a | b **c** _d_ `e` [f](g) &amp; ~~h~~",
    "*star [bold red]x[/] -- !` ?`",
    "Müller ñ Ça Łódź ą þ λ Ω 中文 Привет 😀 e\u0301\u0302",
]


def table_of(*lines, columns=None, sections=(), **more):
    columns = columns or [Column("A", better="lower"), Column("B", better="higher")]
    return Table(**{"title": "T", **more}, columns=columns, sections=[Section(lines), *sections])


def everywhere(text):
    lines = [Line(text, [text, Spread(-1, 2)]), Line(text, [1.0, 2.0])]
    return table_of(
        *lines,
        columns=[Column(text, text), Column(text, text, "lower")],
        sections=[Section(lines, text, apart=True)],
        title=text,
        stub=text,
        notes=[text],
    )


def bold(table):
    return [[cell.best for cell in cells] for each in table.sections for _, cells in table.shown(each)]


def test_the_best_is_bold_with_ties_as_they_read_and_never_among_published_figures():
    table = table_of(
        Line("a", [Spread(1.004, 9), 5.0]),
        Line("b", [0.996, "failed 1 of 8"]),
        Line("c", [1.01, 1200]),
        sections=[Section([Line("p", [0.1, 9999.0]), Line("q", [0.2, None])], "Published", apart=True)],
    )
    assert bold(table) == [[True, False], [True, False], [False, True], [False, False], [False, False]]
    assert "| **1.00 ± 9.00** |" in as_markdown(table)
    assert r"a & \textbf{\boldmath 1.00} $\pm$ 9.00 & 5.00 \\" in as_latex(table)
    assert as_csv(table).splitlines() == [
        "Section,Method,A,A (sd),B,Notes",
        ",a,1.004,9,5.0,",
        ",b,0.996,,failed 1 of 8,",
        ",c,1.01,,1200,",
        "Published,p,0.1,,9999.0,",
        "Published,q,0.2,,,",
    ]
    assert bold(table_of(Line("alone", [1.0, 2.0]))) == [[False, False]]


def test_rivals_side_by_side_compete_within_their_group():
    columns = [Column(name, group) for group in "GH" for name in "ab"]
    table = table_of(Line("x", [1.0, 2.0, 4.0, 3.0], "higher"), columns=columns)
    assert bold(table) == [[False, True, True, False]]


@pytest.mark.parametrize("text", HOSTILE)
def test_text_stays_text(text):
    table = everywhere(text)
    rendered = MarkdownIt().enable(["table", "strikethrough"]).render(as_markdown(table))
    for page, count in ((rendered, 13), (as_html(table).replace("tabindex", "t"), 13)):
        root = ElementTree.fromstring(f"<div>{page}</div>")
        assert "".join(root.itertext()).count(text) >= count
        assert not {each.tag for each in root.iter()} & {"script", "a", "code", "s"}
    cells = [cell for row in csv.reader(io.StringIO(as_csv(table))) for cell in row]
    assert sum(text in cell for cell in cells) >= 10
    assert not any(cell.startswith("=") for cell in cells)
    assert text in on_terminal(table, 200)


def on_terminal(table, width):
    console = Console(width=width, file=io.StringIO())
    show_table(table, console)
    return console.file.getvalue()


def test_control_characters_reach_no_terminal_and_break_no_row():
    table = everywhere("a\x1b[2Jb\nc\x00")
    assert "\x1b" not in on_terminal(table, 80)
    assert as_markdown(table).count("\n") == as_markdown(everywhere("a")).count("\n")


def test_a_narrow_terminal_cuts_no_figure():
    figures = [Spread(1000.0 + index, 10) for index in range(9)]
    table = table_of(Line("a long name " * 5, figures), columns=[Column(f"C{n}") for n in range(9)])
    text = on_terminal(table, 80)
    assert max(map(len, text.splitlines())) <= 80
    assert all(figure.show(2) in text for figure in figures)


def latex_log(folder, tables, packages):
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    body = "\\clearpage\n".join(map(as_latex, tables))
    document = rf"\documentclass{{article}}\usepackage{{{packages}}}\begin{{document}}{body}\end{{document}}"
    (folder / "t.tex").write_text(document, encoding="ascii")
    done = subprocess.run(["pdflatex", "-halt-on-error", "t.tex"], cwd=folder, input=b"", capture_output=True)
    assert done.returncode == 0, done.stdout[-1500:]
    return (folder / "t.log").read_bytes()


def test_latex_compiles_with_any_name(tmp_path):
    codes = [*range(0x500), *range(0x1E00, 0x1F00), *range(0x2000, 0x2300)]
    sweep = ["".join(map(chr, codes[start : start + 64])) for start in range(0, len(codes), 64)]
    assert b"Missing character" not in latex_log(tmp_path, map(everywhere, [*HOSTILE, *sweep]), "booktabs")


def test_a_wide_table_shrinks_where_graphicx_is_loaded(tmp_path):
    wide = [table_of(Line("long name " * 20, [1.0, 2.0]))]
    assert b"Overfull" in latex_log(tmp_path, wide, "booktabs")
    assert b"Overfull" not in latex_log(tmp_path, wide, "booktabs,graphicx")


def test_a_wide_and_long_table_is_cut_to_fit_and_loses_no_cell():
    columns = [Column(f"n={x}", f"Task {x // 3}", "lower", 3) for x in range(15)]
    lines = [Line(f"Method {y}", [Spread(100.0 + y, x / 10) for x in range(15)]) for y in range(6)]
    table = Table(
        title="Wide", columns=columns, sections=[Section(lines, "Block")] * 9, notes=["Origin.", "More."]
    )
    parts = pieces(table)
    assert sum(len(part.lines) * len(part.columns) for part in parts) == 9 * 6 * 15
    assert [[span for _, span in part.groups] for part in parts[::3]] == [[3, 3], [3, 3], [3]]
    assert [len(part.notes) for part in parts] == [1] * 8 + [2]


def test_a_table_by_instance_goes_on_over_pages(tmp_path):
    lines = [Line(f"instance {n}", [1.0, 2.0], "lower") for n in range(200)]
    table = table_of(*lines, columns=[Column("A"), Column("B")])
    assert [line for part in pieces(table) for line in part.lines] == [
        Line(each.name, (1.0, 2.0), "lower") for each in lines
    ]
    assert b"Float too large" not in latex_log(tmp_path, [table], "booktabs")


def test_a_legend_of_six_with_room_for_five_has_rows_of_three():
    with plots.plotting(5.5) as figure:
        axes = figure.subplots()
        for index in range(6):
            plots.band(axes, [0, 1], [0, 1], f"row {index}", index)
        plots.legend(figure)
        figure.draw_without_rendering()
        assert len({round(text.get_window_extent().x0) for text in figure.legends[0].texts}) == 3


def test_a_plot_takes_names_as_text_and_repeats_to_the_byte():
    names = [*HOSTILE, "_hidden", r"$\nonsense$"]

    def drawn():
        with plots.plotting() as figure:
            axes = figure.subplots()
            for index, name in enumerate(names):
                plots.band(axes, [1, 10], [[1, 2], [index, 3]], name, index)
            plots.legend(figure)
            return plots.plot_files(figure, "p"), plots.inline_svg(figure)

    files, svg = drawn()
    assert set(names) <= set(ElementTree.fromstring(svg).itertext())
    assert (files["p.png"][:4], files["p.pdf"][:4]) == (b"\x89PNG", b"%PDF")
    assert drawn() == (files, svg)


def test_a_folder_loses_its_stale_files_and_nothing_else(tmp_path):
    def present():
        return {str(x.relative_to(tmp_path)) for x in tmp_path.rglob("*") if not x.name.startswith(".")}

    table = table_of(Line("a", [1, 2]))
    publish(tmp_path, {**table_files(table, "t/old"), "gone/deep/x": "x", "index.html": "1"})
    publish(tmp_path, {"other": "o"}, owner="another")
    (tmp_path / "t/mine.md").write_text("mine")
    (tmp_path / "t/old.tex").write_text("edited for my paper")
    publish(tmp_path, {"index.html": "2"})
    assert present() == {"index.html", "other", "t", "t/mine.md", "t/old.tex"}
    with pytest.raises(HardcaseError, match="would be overwritten"):
        publish(tmp_path, {"t/mine.md": "ours"})
    assert [(tmp_path / name).read_text() for name in ("t/mine.md", "index.html")] == ["mine", "2"]
