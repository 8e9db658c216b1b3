"""The manual as a site: `make docs` writes site/index.html."""

from pygments.lexers import PythonLexer

from boundsort import __version__

project = "boundsort"
author = "The boundsort authors"
release = __version__

extensions = ["myst_parser", "sphinx.ext.autodoc"]
myst_heading_anchors = 3  # so that a link to a heading works here as it does in the repository
default_role = "literal"  # docstrings mark code with single backticks, as Markdown does
autodoc_member_order = "bysource"

html_theme = "furo"
html_title = f"boundsort {release}"
html_show_copyright = False


def drop_generated_docstrings(app, what, name, obj, options, lines):
    if lines and lines[0].startswith("Alias for field number"):  # a named tuple's
        lines.clear()


def setup(app):
    app.connect("autodoc-process-docstring", drop_generated_docstrings)
    app.add_lexer("snakemake", PythonLexer)
