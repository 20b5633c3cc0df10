"""Data frames, as the typed columns that the native module reads. No frame library is imported."""

from __future__ import annotations

from typing import Any

import numpy as np

Cells = dict[str, Any]

_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def _is_pandas(data: Any) -> bool:
    return hasattr(data, "iloc") and hasattr(data, "index")


def is_frame(data: Any) -> bool:
    """Whether this is a pandas frame or series, or a table that offers an Arrow stream."""
    is_table = hasattr(data, "__arrow_c_stream__") and not _is_arrow_column(data)
    return _is_pandas(data) or is_table or hasattr(data, "collect_schema")


def _is_arrow_column(data: Any) -> bool:
    return hasattr(data, "dtype") or hasattr(data, "type")


def is_list_of_frames(data: Any) -> bool:
    """Whether this is a list or tuple with a frame for each path."""
    return isinstance(data, list | tuple) and len(data) > 0 and all(map(is_frame, data))


def columns(frame: Any) -> Any:
    """What the native module takes for a frame: a list of (name, cells), or an Arrow stream."""
    if not _is_pandas(frame):
        is_lazy = not hasattr(frame, "__arrow_c_stream__")
        return frame.collect() if is_lazy else frame
    if frame.ndim == 1:
        frame = frame.to_frame("value" if frame.name is None else frame.name)
    data = [(_levels(name), cells(column)) for name, column in frame.items()]
    return _index(frame) + data


def _levels(name: Any) -> list[str]:
    levels = [str(level) for level in name] if isinstance(name, tuple) else [str(name)]
    # After reset_index, a column such as ("Date", "") has only its first level.
    return levels if all(levels) else [" ".join(levels).strip()]


def _index(frame: Any) -> list[tuple[list[str], Cells]]:
    """The index's levels as columns, named as pandas names them in Parquet."""
    index = frame.index
    if index.nlevels == 1 and index.name is None and index.dtype.kind in "iu":
        return []  # It only numbers the rows.
    found = []
    for level, name in enumerate(index.names):
        values = index.get_level_values(level)
        is_kept_as_a_column = name is not None and name in frame.columns
        if not is_kept_as_a_column:
            title = f"__index_level_{level}__" if name is None else str(name)
            found.append(([title], cells(values.to_series(index=range(len(values))))))
    return found


def cells(column: Any) -> Cells:
    """A pandas series' cells."""
    dtype = column.dtype
    if str(dtype).startswith("period"):
        return cells(column.dt.to_timestamp())
    is_whole_days = "date32" in str(dtype) or "date64" in str(dtype)
    if dtype.kind in "Mm" and not is_whole_days:
        return _moments(column)
    if dtype.kind in "iu" and not column.hasnans:
        return {"integers": np.ascontiguousarray(column.to_numpy(dtype=f"{dtype.kind}8"))}
    if dtype.kind in "bf":
        return {"numbers": np.ascontiguousarray(column.to_numpy(dtype=float, na_value=np.nan))}
    try:
        places, words = column.factorize()
    except (TypeError, NotImplementedError):
        return {
            "type_name": "list" if dtype == np.dtype(object) else str(dtype),
            "rows": len(column),
        }
    return {"places": places.astype(np.int64, copy=False), "words": [*map(str, words.tolist())]}


def _moments(column: Any) -> Cells:
    unit = getattr(column.dt, "unit", "ns")
    kind = f"{column.dtype.kind}8[{unit}]"

    def plain(values: Any) -> Any:
        return np.asarray(values.astype(kind))

    if column.dtype.kind == "m" or column.dt.tz is None:
        return times(plain(column))
    local = times(plain(column.dt.tz_localize(None)))["dates"]
    return {**times(plain(column.dt.tz_convert("UTC").dt.tz_localize(None))), "local": local}


def times(array: Any) -> Cells:
    """The cells of a numpy array of dates or durations."""
    unit = np.datetime_data(array.dtype)[0]
    unit = unit if unit in _PER_SECOND else "s"
    ticks = np.ascontiguousarray(array, dtype=f"{array.dtype.kind}8[{unit}]").view(np.int64)
    name = "dates" if array.dtype.kind == "M" else "durations"
    return {name: ticks, "local": None, "per_second": _PER_SECOND[unit]}
