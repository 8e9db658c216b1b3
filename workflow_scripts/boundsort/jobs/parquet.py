"""Result files. They have `id` and a month-end date where stages have `stock` and an integer."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from boundsort.months import month_ends


def write(path: Path, columns: Mapping[str, Any] | pd.DataFrame, ids: np.ndarray) -> None:
    arrays = {}
    for name, column in columns.items():
        values = np.asarray(column)
        if name == "stock":
            arrays["id"] = pa.array(ids).take(values.astype(np.int32, copy=False))
        elif name == "month":
            arrays["month"] = pa.array(month_ends(values.astype(np.int32, copy=False)))
        else:
            arrays[name] = pa.array(values, from_pandas=True)
    floats = [name for name, array in arrays.items() if pa.types.is_floating(array.type)]
    pq.write_table(
        pa.table(arrays),
        path,
        compression="zstd",
        use_dictionary=[name for name in arrays if name not in floats],
        use_byte_stream_split=floats,
    )


def read(path: Path, ids: np.ndarray, *columns: str) -> dict[str, np.ndarray]:
    """These columns, or else all."""
    wanted = ["id" if name == "stock" else name for name in columns] or None
    with pq.ParquetFile(path, read_dictionary=["id"] if "stock" in columns else None) as file:
        table = file.read(wanted, use_threads=False)
    arrays = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        if name == "id":
            arrays["stock"] = pc.index_in(column, pa.array(ids)).to_numpy()
        elif name == "month":
            arrays["month"] = column.to_numpy().astype("M8[M]").astype(np.int32)
        else:
            arrays[name] = column.to_numpy()
    return arrays
