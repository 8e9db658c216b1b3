"""One table, as CSV for people and as Parquet for the exhibits that are made from it."""

import inspect
from pathlib import Path
from pkgutil import resolve_name

from boundsort.jobs import gather, store
from boundsort.jobs.run import Run
from boundsort.report.formats.tables import csv_text


def make(run: Run, outputs: list[Path], table: str, source: str, function: str | None) -> None:
    readers = {"series": gather.series, "fits": gather.fit_records}
    frame = readers[source](run) if source in readers else gather.analysis(run, source)
    if function:
        # After its source, a table's function names whichever of these it needs.
        offered = {"market": store.load_market(run.data), "study": run.study}
        compute = resolve_name(function)
        asked = offered.keys() & inspect.signature(compute).parameters.keys()
        frame = compute(frame, **{name: offered[name] for name in asked})
    outputs[0].write_text(csv_text(table, frame, run.study.simulated), encoding="utf-8")
    frame.to_parquet(outputs[1], index=False)
