"""From what users hold to what the native module takes."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np

from . import _frames, _native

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


def check_format(state: dict[str, Any], newest: int) -> None:
    """Refuse a pickle whose format is later than the ``newest`` that this version knows."""
    if state["format"] > newest:
        raise ValueError("this was saved by a later sigmoments; upgrade the package")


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
    array = np.asarray(as_numpy(values))
    if array.dtype in _FLOATS and array.flags.c_contiguous and array.flags.aligned:
        return array
    if array.dtype.kind not in "biufO":
        raise ValueError(f"the values have the type {array.dtype}; give real numbers")
    try:
        return np.array(array, dtype="f" if array.dtype.char == "f" else "d", order="C")
    except TypeError as error:
        raise ValueError(f"the values are not all numbers: {error}") from None


def as_numpy(data: Any) -> Any:
    """Anything that offers an array, as that array. Frames and all else stay as they are."""
    if isinstance(data, np.ndarray) or not hasattr(data, "__array__") or _frames.is_frame(data):
        return data
    # A torch tensor refuses while it is on another device, or records its gradient.
    return np.asarray(data.detach().cpu() if hasattr(data, "detach") else data)


def from_frames(data: Any, options: str = "{}") -> _native.Paths | None:
    """Read a frame, or a list of them, by the rules for tables. Anything else gives None."""
    if _frames.is_frame(data):
        return _native.Paths.read_frame(_frames.columns(data), options)
    if _frames.is_list_of_frames(data):
        return _native.Paths.read_frames([_frames.columns(frame) for frame in data], options)
    return None


def sample(data: Any, options: str = "{}") -> _native.Paths:
    """A sample in any of its forms. A 2-D array is (path, time). Frames take ``options``."""
    if hasattr(data, "_paths"):
        paths: _native.Paths = data._paths
        return paths
    table = None if isinstance(data, np.ndarray) else from_frames(data, options)
    if table is not None:
        return table
    data = as_numpy(data)
    listed = isinstance(data, list | tuple) or (
        isinstance(data, np.ndarray) and data.dtype == object
    )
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


def column_order(data: Any) -> dict[str, Any]:
    """The order of a sample's columns and channels, for :func:`sample_like`."""
    is_pandas_frame = hasattr(data, "iloc") and data.ndim == 2
    columns = [*map(str, data.columns)] if is_pandas_frame else None
    return {"columns": columns, "channels": sample(data).channel_names()}


def sample_like(data: Any, order: dict[str, Any] | None) -> _native.Paths:
    """A sample with its columns and channels in the order of an earlier one's."""
    if order is None:
        return sample(data)
    if order["columns"] and hasattr(data, "iloc") and data.ndim == 2:
        names = [*map(str, data.columns)]
        if sorted(names) == sorted(set(order["columns"])):
            data = data.iloc[:, [names.index(name) for name in order["columns"]]]
    paths = sample(data)
    return paths.in_order(order["channels"]) if order["channels"] else paths
