"""Cells as a booktabs `longtable` that fills the text width, whatever that is."""

import re
import unicodedata

from boundsort.report.formats.table_layout import Cells
from boundsort.report.text.wording import DAGGER, DASH, MINUS, TIMES

COMMANDS = {
    **{character: rf"\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # `\\` would read these as its own
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    "\n": " ",
    MINUS: "$-$",
    DASH: "{--}",
    DAGGER: r"$^\dagger$",
    TIMES: r"$\times$",
    "\N{SUPERSCRIPT TWO}": "$^2$",
    **{"ß": r"{\ss}", "æ": r"{\ae}", "Æ": r"{\AE}", "œ": r"{\oe}", "Œ": r"{\OE}"},
    **{"ø": r"{\o}", "Ø": r"{\O}", "ł": r"{\l}", "Ł": r"{\L}"},
}
# The combining accents that TeX's default fonts have, and the command for each.
MARKS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
ACCENTS = dict(zip(MARKS, "`'^~=u.\"rHvc", strict=True))
LONGEST_UNBROKEN = 12  # characters in a label that is not wrapped
EM_PER_CHARACTER = 0.53
GAP_EM = 0.5  # between columns, at the least
NARROWEST_EM = 40  # the text width that tables must fit
WRAPPED_EM = 7  # a wrapped column's least width


def _character(character: str) -> str:
    if character in COMMANDS:
        return COMMANDS[character]
    if character.isascii() and character.isprintable():
        return character
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in ACCENTS:
        return rf"{{\{ACCENTS[marks[0]]}{{{letter}}}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"  # pdfLaTeX has no glyph for it


def escape(text: str, longest_word: int = 24) -> str:
    """Text as LaTeX that any engine prints. A line may break inside a very long word."""

    def word(match: re.Match[str]) -> str:
        breakable = len(match[0]) > longest_word or "U+" in "".join(map(_character, match[0]))
        return (r"\penalty500{}" if breakable else "").join(map(_character, match[0]))

    return re.sub(r"-(?=-)", "-{}", re.sub(r"[^ ]+", word, unicodedata.normalize("NFC", text)))


def _header(text: str, side: str) -> str:
    lines = r"\\".join(map(escape, text.split("\n")))
    return (
        rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{lines}\end{{tabular}}"
        if "\n" in text
        else lines
    )


def _columns(cells: Cells) -> tuple[str, float]:
    """The column format, and the least width in em. Long labels share what the rest leave."""
    body = cells.text.drop(index=cells.headings)
    printed = body.map(lambda text: sum(8 if "U+" in _character(c) else 1 for c in text))
    lengths = [
        max(printed[at].max(), *map(len, header.split("\n")))
        for at, header in enumerate(cells.headers)
    ]
    fits_anyway = sum(lengths) + len(lengths) <= NARROWEST_EM  # no letter is over an em wide
    long_labels = [at for at in range(cells.labels) if lengths[at] > LONGEST_UNBROKEN]
    wrapped = [] if fits_anyway else long_labels
    # Labels may be in capitals, which are wider than digits.
    fixed = GAP_EM * len(lengths) + EM_PER_CHARACTER * sum(
        length * (1.3 if at < cells.labels else 1)
        for at, length in enumerate(lengths)
        if at not in wrapped
    )
    formats = ["l"] * cells.labels + ["r"] * (len(lengths) - cells.labels)
    for at in wrapped:
        width = rf"\dimexpr(\linewidth-{fixed:.1f}em)/{len(wrapped)}\relax"
        formats[at] = rf">{{\raggedright\arraybackslash}}p{{{width}}}"
    return rf"@{{\extracolsep{{\fill}}}}{''.join(formats)}@{{}}", fixed + WRAPPED_EM * len(wrapped)


def longtable(cells: Cells, name: str, title: str, note: str) -> str:
    column_format, least_width = _columns(cells)
    headers = [
        _header(header, "l" if at < cells.labels else "r")
        for at, header in enumerate(cells.headers)
    ]
    styler = (
        cells.text.style.hide(axis="index")
        .format(lambda text: escape(text, LONGEST_UNBROKEN))
        .format_index(headers.__getitem__, axis="columns")
        .set_properties((cells.headings, [0]), rlap="--rwrap", textit="--rwrap")
    )
    table = styler.to_latex(
        environment="longtable",
        column_format=column_format,
        hrules=True,
        caption=escape(title),
        label=f"tab:{name}",
    )
    head, body = table.split("\\endlastfoot\n")
    rows = body.splitlines()
    for row in cells.headings:
        rows[row] += "*"  # no page break between a heading and its panel
    for row in {*cells.headings, *cells.groups} - {0}:
        rows[row] = rf"\addlinespace {rows[row]}"
    return "\n".join(
        [
            r"% Needs \usepackage{array,booktabs,longtable}",
            r"\par\begingroup",
            rf"\footnotesize\ifdim\linewidth<{least_width:.1f}em\scriptsize\fi",
            rf"\setlength{{\tabcolsep}}{{{GAP_EM / 2}em}}\setlength{{\LTcapwidth}}{{\linewidth}}",
            r"\setlength{\LTleft}{0pt}\setlength{\LTright}{0pt}\setlength{\LTpost}{3pt}",
            head + r"\endlastfoot",
            *rows,
            rf"\raggedright\noindent {escape(note)}\par\bigskip",
            "\\endgroup\n",
        ]
    )
