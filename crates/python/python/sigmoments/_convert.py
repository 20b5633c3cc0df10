"""From what users hold to what the native module takes."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np

from . import _native

Array = np.ndarray[Any, np.dtype[Any]]
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_FLOATS = (np.dtype(np.float64), np.dtype(np.float32))


def out_of_range(error: OverflowError) -> ValueError:
    """What to raise when an integer does not fit the native module's type."""
    return ValueError(f"a count, depth or seed is negative or too large: {error}")


def checked(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Make a negative or huge count a ``ValueError``, like any other bad value."""

    @wraps(function)
    def wrapper(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        try:
            return function(*arguments, **keywords)
        except OverflowError as error:
            raise out_of_range(error) from None

    return wrapper


def to_json(**settings: Any) -> str:
    """The settings that are not None, as the crates read them."""
    given = {name: value for name, value in settings.items() if value is not None}
    for name, value in given.items():
        if isinstance(value, float) and not np.isfinite(value):
            raise ValueError(f"{name} is {value}, but must be finite")
    return json.dumps(given, default=lambda value: np.asarray(value).tolist(), allow_nan=False)


def floats(values: Any) -> Array:
    """An aligned C-order array of f64 or f32. One that is so already is not copied."""
    if isinstance(values, np.ma.MaskedArray):
        values = np.where(np.ma.getmaskarray(values), np.nan, values.data)
    array = np.asarray(values)
    if array.dtype in _FLOATS and array.flags.c_contiguous and array.flags.aligned:
        return array
    if array.dtype.kind not in "biufO":
        raise ValueError(f"the values have the type {array.dtype}; give real numbers")
    try:
        return np.array(array, dtype="f" if array.dtype.char == "f" else "d", order="C")
    except TypeError as error:
        raise ValueError(f"the values are not all numbers: {error}") from None


def is_frame(data: Any) -> bool:
    """Whether this is a pandas frame or series, without importing pandas."""
    return hasattr(data, "reset_index")


def from_frame(frame: Any, options: str = "{}") -> _native.Paths:
    """Read a frame by the rules for tables. An index that has a name or dates is a column."""
    if frame.ndim == 1:
        frame = frame.to_frame("value" if frame.name is None else frame.name)
    if any(frame.index.names) or frame.index.nlevels > 1 or frame.index.dtype.kind == "M":
        frame = frame.reset_index()
    columns = [_column(column) for _, column in frame.items()]
    return _native.Paths.read_table([str(name) for name in frame], columns, len(frame), options)


def _column(column: Any) -> Any:
    if column.dtype.kind in "Mm":
        if getattr(column.dtype, "tz", None) is not None:
            column = column.dt.tz_convert(None)
        spans = column.to_numpy() - np.datetime64(0, "s") if column.dtype.kind == "M" else column
        return (np.asarray(spans / np.timedelta64(1, "D"), dtype=float),)
    if column.dtype == np.int64:
        return column.to_numpy()
    if column.dtype.kind in "biuf":
        return column.to_numpy(dtype=float, na_value=np.nan)
    return ["" if gone else str(cell) for cell, gone in zip(column, column.isna(), strict=True)]


def sample(data: Any) -> _native.Paths:
    """A sample in any of its forms. A 2-D array is (path, time)."""
    if hasattr(data, "_paths"):
        paths: _native.Paths = data._paths
        return paths
    if is_frame(data):
        return from_frame(data)
    listed = isinstance(data, list | tuple) or getattr(data, "dtype", None) == np.dtype(object)
    if listed and len(data) > 0 and np.ndim(data[0]) > 0:
        return _ragged([floats(path) for path in data])
    array = floats(data)
    if array.ndim in (1, 2):
        array = np.atleast_2d(array)[:, :, None]
    try:
        return _native.Paths(array)
    except ValueError:
        if array.ndim != 3 or not np.isnan(array).any():
            raise
    return _ragged(list(array))


def _ragged(paths: list[Array]) -> _native.Paths:
    for index, path in enumerate(paths):
        if path.ndim not in (1, 2):
            raise ValueError(f"path {index} has the shape {path.shape}; give (time, channel)")
    paths = [_without_padding(path[:, None] if path.ndim == 1 else path) for path in paths]
    if len({path.shape[1] for path in paths}) > 1:
        raise ValueError(
            "the paths differ in their number of channels; give each as (time, channel)"
        )
    return _native.Paths(floats(np.concatenate(paths)), [len(path) for path in paths])


def _without_padding(path: Array) -> Array:
    if path.size == 0 or not np.isnan(path[-1, 0]):
        return path
    present = np.flatnonzero(~np.isnan(path).all(axis=1))
    return path[: present[-1] + 1] if present.size else path
