"""A file of adjusted prices, long or wide, as one row per stock and date."""

import re

import numpy as np
import pandas as pd

from boundsort.data.files.table_file import TableFile
from boundsort.data.problems import Problems
from boundsort.errors import InputError
from boundsort.study.layouts import PricesPanel

# The usual names of each column, as letters alone, the best first.
USUAL = {
    "id": ["id", "ticker", "symbol", "permno"],
    "date": ["date", "datetime", "timestamp", "month"],
    "price": ["adjclose", "adjustedclose", "closeadj", "adjusted", "adjprice", "close", "price"],
    "volume": ["volume"],
    "close": ["close"],
}
# In a wide file, every column's name has one of these words or none has.
FIELDS = ["close", "volume", "adj.?close|adjusted"]
FROM_YFINANCE = 'From yfinance, save `download(..., auto_adjust=True)["Close"]` alone.'


def read_prices(settings: PricesPanel) -> tuple[pd.DataFrame, list[str]]:
    """`id`, `date`, `price` and perhaps `dollars` traded, and notes on how they were read."""
    file = TableFile(settings.path, settings)
    id_, price = _column(file, settings, "id"), _column(file, settings, "price")
    if price and not id_:
        raise InputError(
            f"{settings.path} has prices in {price}, but no column of stocks under a usual name. "
            f"Name it in panel.columns.id. {FROM_YFINANCE}"
        )
    if price and id_:
        return _read_long(file, settings, id_, price)
    prices, notes = _read_wide(file, settings, "price")
    if settings.volume:
        volumes, _ = _read_wide(TableFile(settings.volume, settings), settings, "volume")
        prices = prices.merge(volumes, how="left", on=["id", "date"])
        if prices["volume"].isna().all():
            raise InputError(f"{settings.volume} shares no stock and date with {settings.path}.")
        prices["dollars"] = prices["price"] * prices.pop("volume")
    return prices, ["The file is wide: each column is one stock's adjusted price.", *notes]


def _column(file: TableFile, settings: PricesPanel, role: str) -> str | None:
    if named := getattr(settings.columns, role, None):
        return file.find(named)
    written = {re.sub(r"[\W_]", "", name.casefold()): name for name in file.columns}
    return next((written[name] for name in USUAL[role] if name in written), None)


def _date_column(file: TableFile, settings: PricesPanel) -> str:
    return _column(file, settings, "date") or file.columns[0]


def _read_long(
    file: TableFile, settings: PricesPanel, id_: str, price: str
) -> tuple[pd.DataFrame, list[str]]:
    if settings.volume:
        raise InputError(
            f"panel.volume is for wide files, and {settings.path} is long. "
            "Put the volume in a column, and name it in panel.columns.volume."
        )
    volume = _column(file, settings, "volume")
    # A price adjusted for later dividends or splits would misstate what was traded at the time.
    traded_at = _column(file, settings, "close") or price
    numbers = list(dict.fromkeys([price, traded_at, volume] if volume else [price]))
    rows = file.read(id=id_, date=_date_column(file, settings), numbers=numbers)
    prices = pd.DataFrame({"id": rows.id, "date": rows.day, "price": rows.numbers[price]})
    notes = [f"Returns come from {price}, taken to be adjusted for splits and dividends."]
    if volume:
        prices["dollars"] = rows.numbers[traded_at].astype(float) * rows.numbers[volume]
        notes.append(f"Dollar volume is {traded_at} times {volume}, taken to be adjusted alike.")
    return prices, notes


def _read_wide(
    file: TableFile, settings: PricesPanel, value: str
) -> tuple[pd.DataFrame, list[str]]:
    date = _date_column(file, settings)
    stocks, strays = [name for name in file.columns if name != date], Problems()
    rows = file.read(date=date, maybe_numbers=stocks, strays=strays)
    for field in FIELDS:
        named = [name for name in rows.numbers if re.search(field, name, re.IGNORECASE)]
        if 0 < len(named) < len(rows.numbers):
            raise InputError(
                f"{file.path} has {named[0]!r} among other kinds of column, so it is not a wide "
                f"file of one {value} for each stock. If it is long, name its id and price in "
                f"panel.columns. {FROM_YFINANCE}"
            )
    if not rows.numbers or len(np.unique(rows.day)) < len(rows.day) / 2:
        raise InputError(
            f"{file.path} is not a wide file, with a row for each date and a column for each "
            "stock. If it is long, name its id and price in panel.columns."
        )
    strays.raise_any()
    wide = pd.DataFrame(rows.numbers, index=pd.Index(rows.day, name="date"))
    long = wide.melt(var_name="id", value_name=value, ignore_index=False).dropna().reset_index()
    return long, [f"Column {name} is no stock: {why}." for name, why in rows.ignored.items()]
