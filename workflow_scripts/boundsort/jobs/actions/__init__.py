"""One module for each kind of job. Its imports decide which edits of the code rerun it."""
