"""Ids and labels. Ids keep their type, but are ordered as text, so the type changes no result."""

import numpy as np
import pandas as pd
import pyarrow as pa


def as_labels(values: pd.Index) -> pd.Index:
    """Values as text, with 10.0 as '10' and nothing where one is missing."""
    return (
        values.astype(str).fillna("").str.strip().str.replace(r"^(-?\d+)\.0+$", r"\1", regex=True)
    )


def distinct_values(pieces: list[pa.Array]) -> pd.Categorical:
    """A column with each distinct value stored once. Blank text counts as missing."""
    series = [piece.to_pandas(date_as_object=False) for piece in pieces]
    codes, distinct = pd.factorize(pd.concat(series, ignore_index=True))
    values = pd.Categorical.from_codes(codes, distinct, validate=False)
    return values.remove_categories(distinct[distinct.astype(str).str.strip() == ""])


def as_categories(values: pd.Categorical) -> pd.Categorical:
    labels = as_labels(values.categories)
    labels = pd.Categorical(labels.where(~labels.isin(["NA", "NaN", "nan", "."])))
    return labels.take(values.codes, allow_fill=True)


def as_ids(values: pd.Index, typed: bool) -> np.ndarray:
    """Integers where the file stores them, or where all its text spells them. Otherwise text."""
    numeric = values.dtype.kind in "iuf"
    text = as_labels(values) if numeric else values.astype(str).str.strip()
    # Where one file was joined from two, a program may have added '.0' in only one of them.
    if not numeric and (plain := as_labels(values)).has_duplicates:
        text = plain if plain.str.fullmatch(r"\d+").all() else text
    if (numeric or not typed) and text.str.fullmatch(r"0|-?[1-9][0-9]{0,17}").all():
        return text.astype(np.int64).to_numpy()
    return text.to_numpy(object)


def two_spellings(ids: pd.Categorical, days: np.ndarray) -> tuple[str, str] | None:
    """Ids that are alike but for case or zeros, and seldom share a date as two stocks would."""
    written = pd.Index(as_ids(ids.categories, typed=True)).astype(str)
    alike = as_labels(written).str.casefold().str.replace(r"^0+(\d+)$", r"\1", regex=True)
    distinct = ~written.duplicated()
    doubtful = alike.isin(alike[distinct][alike[distinct].duplicated()])
    rows = np.flatnonzero(np.append(doubtful, False)[ids.codes])
    table = pd.DataFrame({"id": written[ids.codes[rows]], "day": days[rows]})
    for _, own in table.groupby(alike[ids.codes[rows]]):
        own = own.drop_duplicates()
        if own["day"].duplicated().sum() < own["id"].value_counts().min() / 2:
            first, second, *_ = sorted(own["id"].unique())
            return first, second
    return None


def number_stocks(ids: np.ndarray | pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """The distinct ids in order, and each row's position among them."""
    codes, distinct = pd.factorize(ids)
    distinct = np.asarray(distinct)
    order = np.argsort(distinct.astype(str))
    distinct = distinct[order].astype(np.int64 if distinct.dtype.kind in "iu" else object)
    return distinct, np.argsort(order).astype(np.int32)[codes]


def positions(ids: np.ndarray | pd.Series, among: np.ndarray) -> np.ndarray:
    """Each id's position among distinct ids, or -1. The number 1690 matches the text '001690'."""
    codes, distinct = pd.factorize(ids)
    ours, theirs = pd.Index(np.asarray(distinct)), pd.Index(among)
    found = theirs.astype(str).get_indexer(ours.astype(str))
    # Another program may have dropped the zeros that one file has in front, or added '.0'.
    ours, theirs = (
        as_labels(side).str.replace(r"^0+(\d+)$", r"\1", regex=True) for side in (ours, theirs)
    )
    if ours.is_unique and theirs.is_unique:
        found = theirs.get_indexer(ours)
    return found[codes]


def stock_month_keys(stock: np.ndarray, month: np.ndarray | pd.Series) -> np.ndarray:
    """One integer for each stock-month, which sorts by month and then by stock."""
    return np.asarray(month, np.int64) * 2**32 + stock


def locate(
    ids: np.ndarray | pd.Series,
    month: np.ndarray | pd.Series,
    in_ids: np.ndarray | pd.Series,
    in_month: np.ndarray | pd.Series,
) -> np.ndarray:
    """For each stock-month, its first row in the second pair of columns, or -1."""
    in_stock, distinct = pd.factorize(in_ids)
    keys, first_rows = np.unique(stock_month_keys(in_stock, in_month), return_index=True)
    wanted = stock_month_keys(positions(ids, np.asarray(distinct)), month)
    return np.append(first_rows, -1)[pd.Index(keys).get_indexer(wanted)]
