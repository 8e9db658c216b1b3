"""Read and check all of a study's data."""

from dataclasses import replace
from importlib import import_module

import numpy as np
import pandas as pd

from boundsort.data.assemble import assemble
from boundsort.data.checks.cautions import summarise
from boundsort.data.checks.refusals import misdated_returns, prescient_forecasts
from boundsort.data.downloads import downloads_used, fetch_missing
from boundsort.data.layouts.simulated import simulate
from boundsort.data.panel import Market, Panel
from boundsort.data.problems import Problems
from boundsort.data.series.macro import read_macro
from boundsort.data.series.market import complete_market, read_market_inputs
from boundsort.data.series.outside import on_panel, read_outside
from boundsort.data.summary import Summary
from boundsort.study.inputs import SimulatedPanel
from boundsort.study.settings import Study


def read_study_data(study: Study) -> tuple[Panel, Market, Summary]:
    """Raise one `InputError` with every cause found."""
    problems = Problems()
    source, macro = None, None
    if isinstance(study.panel, SimulatedPanel):
        simulation = simulate(study.panel)
        source, inputs = simulation.source, simulation.market
        macro = simulation.macro if study.panel.macro else None
        if study.factors is None:
            inputs = replace(inputs, rf=None, ff3=None, ff5=None)
    else:
        # Only its rows say which country's factors a JKP panel needs. Others fail sooner this way.
        if study.panel.layout != "jkp":
            fetch_missing(study)
        with problems.collect():
            source = import_module(f"boundsort.data.layouts.{study.panel.layout}").read(study)
        if source is None and not all(path.exists() for path in downloads_used(study)):
            problems.raise_any()
        fetch_missing(study)
        inputs = read_market_inputs(study, source, problems)
        if study.macro:
            with problems.collect():
                macro = read_macro(study)
    forecasts, outside = {}, {}
    for name, settings in study.outside_forecasts.items():
        with problems.collect():
            forecasts[name] = read_outside(settings)
    if source is not None:
        with problems.collect():
            assembled = assemble(source, inputs.rf, study)
            for name, frame in forecasts.items():
                with problems.collect():
                    outside[name] = on_panel(name, frame, assembled.panel)
    problems.raise_any()
    assert source is not None
    panel = assembled.panel
    panel = replace(panel, outside=outside, macro=_by_holding_month(macro, panel))

    notes = source.notes + [
        f"{missed:,} of the {len(frame):,} outside forecasts {name} are for no row of the panel."
        for name, frame in forecasts.items()
        if (missed := frame["forecast"].count() - np.isfinite(outside[name]).sum())
    ]
    if inputs.rf is None:
        notes.append("With `factors: none` the risk-free rate is 0, and there are no alphas.")
    market = complete_market(inputs, panel)
    if study.panel.holds != "no real stocks":
        problems.add(*misdated_returns(panel, market))
    problems.add(*prescient_forecasts(panel, study))
    problems.raise_any()
    assembled = replace(assembled, panel=panel)
    summary = summarise(assembled, market, macro, source.last_return_month, notes, study)
    used = [*downloads_used(study), *source.downloads]
    names = [str(path.relative_to(study.downloads)) for path in used]
    return panel, market, summary.model_copy(update={"downloads": names})


def _by_holding_month(macro: pd.DataFrame | None, panel: Panel) -> np.ndarray | None:
    if macro is None:
        return None
    return macro.dropna().reindex(range(panel.month[0] - 1, panel.month[-1])).to_numpy(float)
