"""A file of adjusted prices, long, wide or as yfinance saves it, as one row per stock and date."""

import re
from ast import literal_eval
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd

from boundsort.data.files.table_file import TableFile
from boundsort.data.problems import Problems
from boundsort.errors import InputError
from boundsort.study.layouts import PricesPanel

ADJUSTED = "adj(usted)?(close|closing|price|prc|last)*|(close|closing|price|prc|last)+adj(usted)?"
# The usual names of each column, as patterns of letters alone, the best first.
USUAL = {
    "id": ["id", "ticker", "symbol", "permno"],
    "date": ["date", "datetime", "timestamp", "month"],
    "price": [ADJUSTED, "close", "price"],
    "volume": ["volume", "vol"],
    "close": ["close"],
}
HINTS_AT_ADJUSTING = (
    "adj|cfacpr|ajex|correct|totalreturn|^tri$|^split"  # not yfinance's Stock Splits
)
# In a wide file, every column's name has one of these words or none has.
FIELDS = ["close", "volume", "adj.?close|adjusted"]
FROM_YFINANCE = "From yfinance, save what `download` returns."


class Prices(NamedTuple):
    rows: pd.DataFrame  # `id`, `date`, `price`, and perhaps `dollars` traded
    notes: list[str]
    said_adjusted: bool  # by the column's name, or by the study


def read_prices(settings: PricesPanel) -> Prices:
    file = TableFile(settings.path, settings)
    if pairs := {name: pair for name in file.columns if (pair := _two_levels(name))}:
        return _read_two_levels(file, settings, pairs)
    id_, price = (_column(file.columns, settings, role, file) for role in ("id", "price"))
    if price and not id_:
        raise InputError(
            f"{settings.path} has prices in {price}, but no column of stocks under a usual name. "
            f"Name it in panel.columns.id. {FROM_YFINANCE}"
        )
    if price and id_:
        fields = _fields(file.columns, settings, file)
        numbers = list(dict.fromkeys(filter(None, fields)))
        rows = file.read(id=id_, date=_date_column(file, settings), numbers=numbers)
        return _from_long(
            pd.DataFrame({"id": rows.id, "date": rows.day}), rows.numbers, fields, settings
        )
    prices, notes = _read_wide(file, settings, "price")
    if settings.volume:
        volumes, _ = _read_wide(TableFile(settings.volume, settings), settings, "volume")
        prices = prices.merge(volumes, how="left", on=["id", "date"])
        if prices["volume"].isna().all():
            raise InputError(f"{settings.volume} shares no stock and date with {settings.path}.")
        prices["dollars"] = prices["price"] * prices.pop("volume")
    notes.insert(0, "The file is wide: each column is one stock's adjusted price.")
    return Prices(prices, notes, bool(settings.columns.price))


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _column(
    names: Sequence[str], settings: PricesPanel, role: str, file: TableFile | None = None
) -> str | None:
    """The one of these names that has the role. A file says why it lacks one that is asked for."""
    if named := getattr(settings.columns, role, None):
        found = [name for name in names if name.casefold() == named.casefold()]
        return file.find(named) if file else next(iter(found), None)
    for pattern in USUAL[role]:
        found = [name for name in names if re.fullmatch(pattern, _letters(name))]
        if len(found) > 1 and role == "price":
            raise _which_price(settings, *found[:2])
        if found:
            return found[0]
    return None


def _which_price(settings: PricesPanel, one: str, other: str) -> InputError:
    return InputError(
        f"{settings.path} has both {one!r} and {other!r}. Name the price that is adjusted for "
        "splits and dividends as panel.columns.price, adding it to the file if it has none."
    )


def _date_column(file: TableFile, settings: PricesPanel) -> str:
    return _column(file.columns, settings, "date", file) or file.columns[0]


class Fields(NamedTuple):
    price: str
    traded_at: str | None
    volume: str | None


def _fields(names: Sequence[str], settings: PricesPanel, file: TableFile | None = None) -> Fields:
    if settings.volume:
        raise InputError(
            f"panel.volume is for wide files, and {settings.path} is not one. "
            "Put the volume in a column, and name it in panel.columns.volume."
        )
    price, volume = (_column(names, settings, role, file) for role in ("price", "volume"))
    assert price is not None
    if not _said_adjusted(price, settings):
        for name in names:
            if re.search(HINTS_AT_ADJUSTING, _letters(name)):
                raise _which_price(settings, price, name)
    # A price adjusted for later dividends or splits would misstate what was traded at the time.
    return Fields(price, volume and (_column(names, settings, "close") or price), volume)


def _said_adjusted(price: str, settings: PricesPanel) -> bool:
    return bool(settings.columns.price or re.fullmatch(ADJUSTED, _letters(price)))


def _from_long(
    keys: pd.DataFrame, numbers: dict[str, np.ndarray], fields: Fields, settings: PricesPanel
) -> Prices:
    price, traded_at, volume = fields
    prices = keys.assign(price=numbers[price])
    notes = [f"Returns come from {price}, taken to be adjusted for splits and dividends."]
    if volume and traded_at:
        prices["dollars"] = numbers[traded_at].astype(float) * numbers[volume]
        notes.append(f"Dollar volume is {traded_at} times {volume}, taken to be adjusted alike.")
    return Prices(prices, notes, _said_adjusted(price, settings))


def _two_levels(name: str) -> tuple[str, str] | None:
    """pandas saves a column with two names under the text of their pair."""
    if name.startswith("("):
        with suppress(ValueError, SyntaxError, TypeError):
            upper, lower = literal_eval(name)
            return str(upper), str(lower)
    return None


def _read_two_levels(
    file: TableFile, settings: PricesPanel, pairs: dict[str, tuple[str, str]]
) -> Prices:
    """Each column is one field of one stock, with either name first."""
    levels = [
        list(dict.fromkeys(names)) for names in zip(*filter(all, pairs.values()), strict=True)
    ]
    if not (sides := [at for at in (0, 1) if _column(levels[at], settings, "price")]):
        raise InputError(
            f"{settings.path} has two rows of names, and no price under a usual one. Name its "
            "field as panel.columns.price."
        )
    side = min(sides, key=lambda at: len(levels[at]))
    fields, stocks = _fields(levels[side], settings), levels[1 - side]
    columns = {(pair[side], pair[1 - side]): name for name, pair in pairs.items() if all(pair)}
    wanted = [name for (field, _), name in columns.items() if field in fields]
    others = [name for name in file.columns if name not in columns.values()]
    rows = file.read(_column(others, settings, "date") or others[0], numbers=wanted)
    absent = np.full(len(rows.day), np.nan)
    numbers = {
        field: np.concatenate(
            [rows.numbers.get(columns.get((field, s), ""), absent) for s in stocks]
        )
        for field in filter(None, fields)
    }
    ids = np.repeat(np.array(stocks, object), len(rows.day))
    keys = pd.DataFrame({"id": ids, "date": np.tile(rows.day, len(stocks))})
    prices = _from_long(keys, numbers, fields, settings)
    return prices._replace(rows=prices.rows.dropna(subset="price"))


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
