"""Adjusted prices, daily or monthly, from which returns and characteristics are derived."""

from itertools import chain

import numpy as np
import pandas as pd
from pandas.tseries.holiday import GoodFriday, Holiday, USLaborDay, USMemorialDay, sunday_to_monday

from boundsort.data.files.dates import months_of
from boundsort.data.publishers import price_signals
from boundsort.data.publishers.columns import choose_columns
from boundsort.data.publishers.price_files import read_prices
from boundsort.data.source import Source
from boundsort.errors import InputError
from boundsort.months import month_name
from boundsort.study.layouts import PricesPanel
from boundsort.study.settings import Study

FEWEST_SPLITS = 3
NEW_YEAR = Holiday("New Year's Day", month=1, day=1, observance=sunday_to_monday)


def read(study: Study) -> Source:
    settings = study.panel
    assert isinstance(settings, PricesPanel)
    prices, notes, said_adjusted = read_prices(settings)
    days, ids, dropped = _clean(prices, settings)
    daily = _is_daily(days, settings)
    if not said_adjusted:
        _refuse_splits(days, ids, settings)
    if _in_progress(days):
        last = days["month"] == days["month"].max()
        dropped[f"{month_name(days['month'].max())} is still in progress"] = int(last.sum())
        days = days[~last]
    if days["month"].nunique() < 2:
        raise InputError(f"{settings.path} has under two complete months, so it has no returns.")

    by_month = days.groupby(["month", "id"])
    months = by_month["date"].last().reset_index()
    close = price_signals.on_calendar(by_month["price"].last().unstack())
    returns = close / close.shift() - 1
    derived = price_signals.monthly_signals(
        returns, close, price_signals.on_calendar(by_month["price"].max().unstack())
    )
    if "dollars" in days:
        dollars = by_month["dollars"].sum().unstack()
        derived = chain(derived, [("dolvol", np.log(dollars.where(dollars > 0)))])
    known = months
    if daily:
        derived = chain(derived, price_signals.daily_signals(days))
        # A stock that stopped trading keeps its last return, but cannot be bought at month end.
        silence = months.groupby("month")["date"].transform("max") - months["date"]
        known = months[silence <= price_signals.LONGEST_GAP]
        dropped["no price in the month's last week"] = len(months) - len(known)

    values = {name: price_signals.at_rows(frame, known) for name, frame in derived}
    choice = choose_columns(study, values, barred={}, regressors={})
    return Source(
        known=pd.DataFrame({"id": ids[known["id"]], "month": known["month"].to_numpy()}),
        characteristics={name: values[name] for name in choice.features + choice.named},
        features=choice.features,
        returns=months[["month"]].assign(
            id=ids[months["id"]], ret=price_signals.at_rows(returns, months)
        ),
        ignored=choice.ignored,
        dropped={reason: rows for reason, rows in dropped.items() if rows},
        notes=[f"The prices are {'daily' if daily else 'monthly'}.", *notes],
    )


def _clean(
    prices: pd.DataFrame, settings: PricesPanel
) -> tuple[pd.DataFrame, np.ndarray, dict[str, int]]:
    """One positive price per stock and date, in order, with `id` as a position in the ids."""
    usable = np.isfinite(prices["price"]) & (prices["price"] > 0)
    if not usable.any():
        raise InputError(f"{settings.path} has no positive price.")
    codes, ids = pd.factorize(prices["id"][usable], sort=True)
    days = prices[usable].assign(id=codes).astype({"price": float})
    days = days.drop_duplicates().sort_values(["id", "date"], ignore_index=True)
    if len(twice := days[days.duplicated(["id", "date"])]):
        raise InputError(
            f"{settings.path} has different rows for {ids[twice['id'].iloc[0]]} on "
            f"{twice['date'].iloc[0]:%Y-%m-%d}. Keep one row for each stock and date."
        )
    days["month"] = months_of(days["date"].to_numpy())
    dropped = {
        "no positive price": int((~usable).sum()),
        "an identical row repeated": int(usable.sum()) - len(days),
    }
    return days, ids.to_numpy(), dropped


def _is_daily(days: pd.DataFrame, settings: PricesPanel) -> bool:
    prices_a_month = days.groupby(["id", "month"]).size().median()
    if 2 <= prices_a_month < price_signals.FEWEST_DAYS:
        raise InputError(
            f"{settings.path} has about {prices_a_month:.0f} prices a month for each stock. Give "
            "daily or monthly prices: weekly ones do not end with the month."
        )
    return prices_a_month >= 2


def _refuse_splits(days: pd.DataFrame, ids: np.ndarray, settings: PricesPanel) -> None:
    """Real falls of a third are commoner than those of a half or more. Splits turn that round."""
    kept = (days["price"] / days["price"].shift()).where(days["id"] == days["id"].shift())
    splits = kept[kept < 0.58]
    if len(splits) >= FEWEST_SPLITS and len(splits) > 2 * kept.between(0.58, 0.72).sum():
        stock, date = days.loc[splits.index[0], ["id", "date"]]
        raise InputError(
            f"{settings.path} seems not to be adjusted for splits: {len(splits):,} prices fall at "
            f"once to about a half or less, as {ids[stock]}'s does on {date:%Y-%m-%d}. Give "
            "adjusted prices. If these are, say so by setting panel.columns.price."
        )


def _in_progress(days: pd.DataFrame) -> bool:
    """Whether the file stops before its last month's last trading day."""
    last_dates = days.groupby("month")["date"].max()
    last, earlier = last_dates.iloc[-1], last_dates.iloc[:-1]
    month_end = last + pd.offsets.MonthEnd(0)
    if (earlier.dt.days_in_month - earlier.dt.day).median() > 7:
        # Months are labelled by an early day. Vendors add the latest quote under its own date.
        one_day = earlier.dt.day.nunique() == 1
        label = earlier.dt.day.max() if one_day else _first_trading_day(last).day
        is_now = last <= pd.Timestamp.today() <= month_end
        return bool(last.day > max(label, earlier.dt.day.min()) or is_now or _moved_little(days))
    # The only US market holidays that can be a month's last weekday.
    closed = [day for rule in (GoodFriday, USMemorialDay) for day in rule.dates(last, month_end)]
    stops_short = (pd.bdate_range(last, month_end).difference(closed) > last).any()
    return bool(stops_short or (last_dates.dt.is_month_end.all() and _moved_little(days)))


def _first_trading_day(day: pd.Timestamp) -> pd.Timestamp:
    first = day.replace(day=1)
    rules = (NEW_YEAR, USLaborDay, GoodFriday)
    closed = [
        holiday for rule in rules for holiday in rule.dates(first, first + pd.Timedelta(days=7))
    ]
    return pd.bdate_range(first, periods=5).difference(closed)[0]


def _moved_little(days: pd.DataFrame) -> bool:
    """A label cannot show that its month is unfinished, but a few days' returns are small."""
    recent = days[days["month"] >= days["month"].max() - 25]
    close = price_signals.on_calendar(recent.groupby(["month", "id"])["price"].last().unstack())
    returns = close / close.shift() - 1
    spread = returns.sub(returns.median(axis=1), axis=0).abs().median(axis=1)
    earlier = spread.iloc[:-1].dropna()
    enough = len(earlier) >= 12 and returns.iloc[-1].count() >= 10
    return bool(enough and spread.iloc[-1] < min(0.6 * earlier.median(), 0.9 * earlier.min()))
