"""Signatures. Here alone, a 2-D array is one path shaped (time, channel), and gives one row."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from . import _native
from ._convert import Array, as_numpy, check_format, checked, floats, out_of_range, sample, to_json
from ._frames import is_list_of_frames

Coordinates = Literal["brackets", "words"]

# The version of a pickled stream's state.
_FORMAT = 1

_trees = lru_cache(maxsize=8)(_native.Trees)


@lru_cache(maxsize=8)
def _basis(channels: int, depth: int, coordinates: Coordinates) -> _native.Basis:
    if coordinates not in ("brackets", "words"):
        raise ValueError(f"coordinates is {coordinates!r}, but must be 'brackets' or 'words'")
    return _native.Basis(channels, depth, coordinates == "words")


def _paths(x: Any, depth: int, transforms: dict[str, Any]) -> tuple[_native.Paths, bool]:
    """The transformed paths, and whether they were given as a single one."""
    x = as_numpy(x)
    if isinstance(x, list | tuple) and not is_list_of_frames(x):
        are_numbers = all(np.ndim(point) == 0 for point in x[:1])
        are_points = all(isinstance(point, list | tuple) and np.ndim(point) == 1 for point in x[:1])
        if are_numbers or (are_points and len({len(point) for point in x}) == 1):
            x = np.asarray(x)
    if isinstance(x, np.ndarray) and x.dtype == object and x.size and np.ndim(x.flat[0]) == 0:
        x = floats(x)
    single = isinstance(x, np.ndarray) and x.ndim in (1, 2) and x.dtype != object
    paths = sample(x[None] if single else x)
    return paths.transformed(to_json(**transforms), depth) if transforms else paths, single


def _rows(values: Any, width: int) -> Array:
    array = floats(values).astype(float, copy=False)
    if array.shape[-1:] != (width,) or not np.isfinite(array).all():
        raise ValueError(f"the shape is {array.shape}; give rows of {width} finite numbers")
    return array


def signature(
    x: Any, depth: int, *, order: int | None = None, normalize: bool = False, **transforms: Any
) -> Array:
    """The signature of each path: the leading 1, then each level's words in lexicographic order.

    ``order`` is that of the Euler scheme, and defaults to the depth. ``normalize`` applies the
    paper's tensor normalization. The transforms are ``rebase``, ``standardize``, ``lead_lag``,
    ``lags``, ``time`` and ``basepoint``. float32 input gives float32 output.
    """
    # On a short path, conversion and the `checked` wrapper would take most of the time.
    try:
        rows = None if transforms else _native.plain_signatures(x, depth, order, normalize)
        if rows is not None:
            return rows
        paths, single = _paths(x, depth, transforms)
        rows = _native.signatures(paths, depth, order, normalize)
    except OverflowError as error:
        raise out_of_range(error) from None
    return rows[0] if single else rows


@checked
def log_signature(
    x: Any, depth: int, *, coordinates: Coordinates = "brackets", **transforms: Any
) -> Array:
    """The log-signature of each path, with a coordinate per Lyndon word."""
    paths, single = _paths(x, depth, transforms)
    rows = _basis(paths.channels(), depth, coordinates).log_signatures(paths)
    return rows[0] if single else rows


@checked
def log_signature_labels(
    channels: int, depth: int, *, coordinates: Coordinates = "brackets"
) -> list[str]:
    """The bracket or word of each coordinate of a log-signature."""
    return _basis(channels, depth, coordinates).labels()


@checked
def signature_from_log(
    logs: Any, channels: int, depth: int, *, coordinates: Coordinates = "brackets"
) -> Array:
    """The way back from :func:`log_signature`."""
    basis = _basis(channels, depth, coordinates)
    rows = _rows(logs, basis.dimension())
    return basis.exp(rows.ravel()).reshape(*rows.shape[:-1], -1)


@checked
def branched_signature(x: Any, depth: int, *, ito: bool = False, **transforms: Any) -> Array:
    """The leading 1, then a number per labelled tree of at most ``depth`` nodes.

    With ``ito``, each integrand is held at the start of its step.
    """
    paths, single = _paths(x, depth, transforms)
    rows = _trees(paths.channels(), depth).signatures(paths, ito)
    return rows[0] if single else rows


@checked
def branched_labels(channels: int, depth: int) -> list[str]:
    """The tree of each coordinate of a branched signature, written ``[children]root``."""
    return _trees(channels, depth).labels()


@checked
def sliding_signature(
    x: Any, depth: int, window: int, *, stride: int = 1, order: int | None = None, **transforms: Any
) -> Array | list[Array]:
    """The signature of every window of ``window`` steps, shaped (path, window, coordinate).

    Paths of unequal length give a list.
    """
    paths, single = _paths(x, depth, transforms)
    rows, counts = _native.sliding_signatures(paths, depth, order, window, stride)
    if len(set(counts)) > 1:
        return np.split(rows, np.cumsum(counts[:-1]))
    return rows if single else rows.reshape(len(counts), counts[0], -1)


@checked
def signature_coefficients(x: Any, words: Sequence[Sequence[int]], **transforms: Any) -> Array:
    """The signature's coefficient of each word, without the rest of the tensor.

    A word lists channels, counted from 0: ``(0, 1)`` integrates channel 0 against channel 1.
    """
    paths, single = _paths(x, 1, transforms)
    rows = _native.Words(paths.channels(), words).coefficients(paths)
    return rows[0] if single else rows


@checked
def join_signatures(first: Any, second: Any, channels: int, depth: int) -> Array:
    """The signature of one path followed by another, from theirs. Leading axes are broadcast."""
    factors = [floats(first), floats(second)]
    for factor in factors:
        _rows(factor, _native.signature_size(channels, depth))
    dtype = np.result_type(*factors)
    factors = [factor.astype(dtype, copy=False) for factor in np.broadcast_arrays(*factors)]
    [joined] = _native.join(channels, depth, [factor.ravel() for factor in factors])
    return joined.reshape(factors[0].shape)


@checked
def normalize(
    signatures: Any, channels: int, depth: int, *, c: float = 4.0, a: float = 1.0
) -> Array:
    """Dilate each signature so that its squared norm s becomes psi(s), at most c (1 + 1/a)."""
    rows = _rows(signatures, sum(channels**level for level in range(min(depth, 64) + 1)))
    return _native.normalize(rows.ravel(), channels, depth, c, a).reshape(rows.shape)


def dilation(squared_norms: Any, *, c: float = 4.0, a: float = 1.0) -> float:
    """The normalizing dilation of a tensor whose levels 0, 1, ... have these squared norms."""
    return _native.dilation(floats(squared_norms).tolist(), c, a)


class SignatureStream:
    """The signature of a path that arrives bit by bit: all of it, or its last ``window`` steps."""

    @checked
    def __init__(
        self, channels: int, depth: int, *, order: int | None = None, window: int | None = None
    ) -> None:
        self._settings = (channels, depth, order, window)
        self._stream = _native.Stream(channels, depth, order, window)

    def __getstate__(self) -> dict[str, Any]:
        return {"format": _FORMAT, "settings": self._settings, "memory": self._stream.memory()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_format(state, _FORMAT)
        self._settings = state["settings"]
        self._stream = _native.Stream(*self._settings)
        self._stream.restore(state["memory"])

    def push(self, points: Any) -> None:
        """Extend the path by one point, or by several shaped (time, channel)."""
        self._stream.push(_native.Paths(np.atleast_2d(floats(points))[None]))

    @property
    def signature(self) -> Array:
        """The signature now."""
        return self._stream.signature()
