"""Look-ahead that `features: all` would let in is refused, and honest features are not."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.false_alarms import honest_table
from boundsort.data.build import read_study_data
from boundsort.data.checks import sample
from tests.data.builders import read, refusal
from tests.study.files import load_study

PARQUET = {"name": "panel.parquet"}


def market(stocks=120, months=144, seed=0):
    """Returns cannot be forecast. Half of the stocks leave, and half of those lose 30%."""
    rng = np.random.default_rng(seed)
    dates = pd.date_range("1990-01-31", periods=months, freq="ME")
    table = pd.MultiIndex.from_product([range(stocks), dates], names=["id", "date"]).to_frame(False)
    last = np.where(np.arange(stocks) % 2, rng.integers(24, months, stocks), months - 1)
    left = np.repeat(last, months) - np.tile(np.arange(months), stocks)
    table["ret"] = rng.normal(0.01, np.repeat(rng.uniform(0.05, 0.15, stocks), months))
    table.loc[(left == 0) & (table.id % 4 == 1), "ret"] = -0.3
    table["price"] = (
        np.repeat(rng.lognormal(3, 1, stocks), months) * (1 + table.ret).groupby(table.id).cumprod()
    )
    table["value"] = rng.normal(size=len(table))
    table["momentum"] = table.price / table.groupby("id").price.shift(12)
    return table[left >= 0].reset_index(drop=True)


def ahead(table, column, months):
    return table.groupby("id")[column].shift(-months)


def last_date(table):
    return table.groupby("id").date.transform("max")


def has_left(table):
    return last_date(table) < table.date.max()


def in_one_year(table):
    return ahead(table, "ret", 1).where(table.date.dt.year == 1995, table.value * 2)


LEAKS = {
    "next month's price": lambda t: ahead(t, "price", 1),
    "the log of a later price": lambda t: np.log(ahead(t, "price", 7)),
    "the next 36 months' return": lambda t: ahead(t, "price", 36) / t.price - 1,
    "the next 60 months' return": lambda t: ahead(t, "price", 60) / t.price - 1,
    "the return after next": lambda t: ahead(t, "ret", 2),
    "the last date": lambda t: last_date(t).dt.strftime("%Y%m%d").astype(int),
    "the last date, if any": lambda t: last_date(t).astype(int).where(has_left(t)) / 864e8,
    "months left": lambda t: (last_date(t) - t.date).dt.days // 30,
    "a code for those that leave": lambda t: np.where(has_left(t), 574, np.nan),
    "leaves within a year": lambda t: has_left(t) & ((last_date(t) - t.date).dt.days < 380),
    "a flag on the leavers that fail": lambda t: has_left(t) & (t.id % 4 == 1),
    "fails within a year": lambda t: (
        has_left(t) & (t.id % 4 == 1) & ((last_date(t) - t.date).dt.days < 380)
    ),
    "a price less its own mean": lambda t: t.price - t.groupby("id").price.transform("mean"),
    "a price over its own mean": lambda t: t.price / t.groupby("id").price.transform("mean"),
    "a merge that slipped in one year": in_one_year,
}


@pytest.mark.parametrize("kind", LEAKS)
def test_a_leak_is_refused_by_name_unless_vouched_for(tmp_path, kind):
    table = market().assign(extra=LEAKS[kind], gvkey=lambda t: 1000 + 7 * t.id)
    message = refusal(tmp_path, table, **PARQUET)
    assert message.count("look-ahead leak") == message.count("'extra'") == 1
    assert "extra" in read(tmp_path, table, {"vouch_for": "EXTRA"}, **PARQUET)[0].feature_names


def test_a_leak_shows_in_a_sample_of_the_stocks(tmp_path, monkeypatch):
    monkeypatch.setattr(sample, "MOST_ROWS", 3000)
    table = market().assign(extra=LEAKS["next month's price"])
    assert "'extra' looks like" in refusal(tmp_path, table, **PARQUET)


def test_two_features_that_are_harmless_alone(tmp_path):
    table = market()
    table["other"] = table.value + ahead(table, "ret", 1).fillna(0)
    message = refusal(tmp_path, table, **PARQUET)
    assert "'other' looks like" in message
    assert "'value' looks like" in message
    assert "momentum" not in message
    read(tmp_path, table, {"vouch_for": "other"}, **PARQUET)


def test_identifiers_and_dates_are_no_features(tmp_path):
    table = market()
    filed = table.date - pd.Timedelta(days=90)
    labels = {
        "gvkey": table.id // 2,
        "firm": 5000 - 3 * table.id,
        "year": table.date.dt.year,
        "filed": filed.dt.strftime("%Y%m%d").astype(int),
        "datadate": (filed - pd.Timestamp("1960")).dt.days,
    }
    counts = {"employees": (table.price * 100).round(), "mandate": table.id % 2 * (table.value > 1)}
    counts["sales_last_year"] = 2000 + counts["employees"]
    panel, _, summary = read(tmp_path, table.assign(**labels, **counts), **PARQUET)
    assert set(panel.feature_names) == {*counts, "momentum", "price", "value"}
    assert all("not a characteristic" in summary.ignored[name] for name in labels)
    assert read(tmp_path, table.assign(**labels), {"features": "firm"}, **PARQUET)[
        0
    ].feature_names == ["firm"]


@pytest.mark.parametrize("seed", range(4))
def test_two_hundred_honest_features_pass(tmp_path, seed):
    table = honest_table(np.random.default_rng(seed), stocks=15 * (1 + seed), months=48)
    assert len(read(tmp_path, table, **PARQUET)[0].feature_names) == 200


@pytest.mark.slow
@pytest.mark.parametrize("name", ["us_stocks", "us_large", "taiwan_stocks", "french_portfolios"])
def test_no_real_feature_is_refused(real_data, tmp_path, name):
    table = pd.read_parquet(path := real_data / f"{name}_monthly.parquet")
    panel = {"path": path, "columns": {"id": table.columns[0]}, "features": "all"}
    panel |= {"return_timing": "own_month", "return_kind": "total"}
    (tmp_path / "study.yaml").write_text("factors: none")
    names = read_study_data(load_study([tmp_path / "study.yaml"], {"panel": panel}))[
        0
    ].feature_names
    assert set(names) == set(table.select_dtypes("number")) - {"ret"}
