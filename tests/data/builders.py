"""Small generated files, and the study that reads them."""

import dataclasses

import numpy as np
import pandas as pd
import pytest

from boundsort.data.build import read_study_data
from boundsort.errors import InputError
from boundsort.months import january
from boundsort.study.settings import Study

JANUARY = january(1992)


def stock_table(stocks=12, months=8, seed=0):
    """Rows from January 1992, in order of month and then of id."""
    rng = np.random.default_rng(seed)
    rows = stocks * months
    return pd.DataFrame(
        {
            "id": np.tile([f"S{number:02d}" for number in range(stocks)], months),
            "date": pd.date_range("1992-01-31", periods=months, freq="ME").repeat(stocks),
            "ret": rng.normal(0.01, 0.1, rows).round(4),
            "value": rng.normal(0, 1, rows).round(3),
            "size": rng.uniform(1, 3000, rows).round(1),
        }
    )


def french_text(months=12, start="1992-01", five=False):
    """A factor file shaped as French's. The market earns 1.5% + 0.3%, and more each month."""
    names = ",Mkt-RF,SMB,HML,RMW,CMA,RF" if five else ",Mkt-RF,SMB,HML,RF"
    others = "  -0.25,   0.40," + "   0.10,   0.20," * five
    lines = [
        "This file was made by a test, in 2 lines.",
        "It has commas, dots; and more.",
        "",
        names,
    ]
    for number, month in enumerate(pd.period_range(start, periods=months, freq="M")):
        lines.append(f"{month.strftime('%Y%m')},{1.5 + number / 10:7.2f},{others}   0.30")
    lines += ["", " Annual Factors: January-December ", names, f"  1992,  20.00,{others}   3.60"]
    return "\r\n".join([*lines, "", "Copyright 1993", ""])


def save(folder, content, name="panel.csv"):
    path = folder / name
    if isinstance(content, str):
        path.write_bytes(content.encode())
    elif name.endswith(".parquet"):
        content.to_parquet(path)
    else:
        content.to_csv(path, index=False)
    return path


def table_study(path, panel=None, **settings):
    table = {"path": path, "features": "all", "return_timing": "own_month", "return_kind": "total"}
    settings = {"factors": None} | settings
    return Study(results=path.parent / "results", panel=table | (panel or {}), **settings)


def read(folder, content, panel=None, name="panel.csv", **settings):
    return read_study_data(table_study(save(folder, content, name), panel, **settings))


def refusal(*arguments, **settings):
    with pytest.raises(InputError) as caught:
        read(*arguments, **settings)
    return str(caught.value)


def assert_same_panel(panel, other):
    for field in dataclasses.fields(panel):
        ours, theirs = getattr(panel, field.name), getattr(other, field.name)
        if field.name == "feature_names":
            ours, theirs = ([name.lower() for name in names] for names in (ours, theirs))
        np.testing.assert_equal(ours, theirs, err_msg=field.name)
