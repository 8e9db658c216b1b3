"""From an exhibit to CSV, LaTeX, HTML, PDF and PNG."""
