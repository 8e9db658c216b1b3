"""Cells as a booktabs table that fills the text width: a float if short, or else a `longtable`."""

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
MOST_ROWS_IN_A_FLOAT = 32  # with its note, it fits a page in 12 points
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


def labels(name: str, prefix: str, plain_too: bool) -> str:
    """The first study in a document may also have the label without its prefix."""
    seen = rf"\csname boundsort:{name}\endcsname"
    plain = rf"\expandafter\ifx{seen}\relax\expandafter\gdef{seen}{{}}\label{{tab:{name}}}\fi"
    return rf"\label{{tab:{prefix}:{name}}}" + plain * plain_too


def _rows(cells: Cells) -> list[str]:
    rows = []
    for at, row in enumerate(cells.text.to_numpy()):
        text = " & ".join(escape(cell, LONGEST_UNBROKEN) for cell in row) + r" \\"
        if at in cells.headings:  # no page break between a heading and its panel
            across = rf"\multicolumn{{{len(row)}}}{{@{{}}p{{\linewidth}}@{{}}}}"
            text = rf"{across}{{\raggedright\itshape {escape(row[0])}}} \\*"
        rows.append(r"\addlinespace " * (at > 0 and at in (*cells.headings, *cells.groups)) + text)
    return rows


def table(cells: Cells, title: str, label: str, note: str) -> str:
    column_format, least_width = _columns(cells)
    sides = ["l"] * cells.labels + ["r"] * (len(cells.headers) - cells.labels)
    head = [r"\toprule", " & ".join(map(_header, cells.headers, sides)) + r" \\", r"\midrule"]
    caption = rf"\caption{{{escape(title)}}}{label}"
    small = [
        rf"\footnotesize\ifdim\linewidth<{least_width:.1f}em\scriptsize\fi",
        rf"\setlength{{\tabcolsep}}{{{GAP_EM / 2}em}}",
    ]
    below = rf"\raggedright\noindent {escape(note)}\par"
    if len(cells.text) <= MOST_ROWS_IN_A_FLOAT:
        lines = [
            *(r"\begin{table}[!htbp]", caption, r"\smallskip", *small),
            rf"\begin{{tabular*}}{{\linewidth}}{{{column_format}}}",
            *(*head, *_rows(cells), r"\bottomrule"),
            *(r"\end{tabular*}\par\smallskip", below, r"\end{table}"),
        ]
    else:
        lines = [
            *(r"\par\begingroup", *small, r"\setlength{\LTcapwidth}{\linewidth}"),
            r"\setlength{\LTleft}{0pt}\setlength{\LTright}{0pt}\setlength{\LTpost}{3pt}",
            *(
                rf"\begin{{longtable}}{{{column_format}}}",
                caption + r" \\",
                *head,
                r"\endfirsthead",
            ),
            *(rf"\caption[]{{{escape(title)}, continued}} \\", *head, r"\endhead"),
            *(r"\bottomrule", r"\endfoot", *_rows(cells), r"\end{longtable}"),
            below + r"\bigskip\endgroup",
        ]
    return "\n".join([r"% Needs \usepackage{array,booktabs,longtable}", *lines, ""])
