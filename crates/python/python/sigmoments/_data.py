"""Files, frames and simulators."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from . import _frames, _native
from ._convert import Array, check_format, checked, floats, from_frames, sample, to_json

# The version of a pickled dataset's state.
_FORMAT = 1


class Dataset:
    """Paths, with all that is known of them. Any function takes it as a sample."""

    def __init__(self, paths: _native.Paths) -> None:
        self._paths = paths
        description = json.loads(paths.description())
        self._shape: str = description["shape"]
        #: The channels' names, if the source gave any.
        self.channel_names: list[str] | None = description["channel_names"]
        #: Each path's class, if the source gave any.
        self.labels: list[str] | None = description["labels"]
        #: How the source was read.
        self.notes: list[str] = description["notes"]

    def _by_path(self, points: Array) -> Array | list[Array]:
        lengths = self._paths.lengths()
        if len(set(lengths)) == 1:
            return points.reshape(len(lengths), lengths[0], *points.shape[1:])
        return np.split(points, np.cumsum(lengths[:-1]))

    @property
    def paths(self) -> Array | list[Array]:
        """An array (path, time, channel) or, if lengths differ, a list of (time, channel)."""
        return self._by_path(self._paths.values().reshape(-1, self._paths.channels()))

    @property
    def times(self) -> Array | list[Array] | None:
        """Each point's time, if there are any. Dates are in days since 1970."""
        times = self._paths.times()
        return None if times is None else self._by_path(times)

    @property
    def dates(self) -> Array | list[Array] | None:
        """Each point's exact local date, if there are dates between the years 1678 and 2261."""
        dates = self._paths.dates()
        return None if dates is None else self._by_path(dates.view("M8[ns]"))

    @property
    def cadence(self) -> str | None:
        """The rhythm that the dates keep, such as ``monthly`` or ``on trading days``."""
        return self._paths.cadence()

    @property
    def missing(self) -> Array | list[Array] | None:
        """For each value of :attr:`paths`, whether it was filled in, or None if none was."""
        filled = self._paths.filled()
        return None if filled is None else self._by_path(filled.reshape(-1, self._paths.channels()))

    @property
    def precision(self) -> list[str]:
        """How precisely each channel was stored, such as ``f32`` or ``2 decimals``."""
        return self._paths.precision()

    @property
    def ids(self) -> list[str] | None:
        """Each path's id, if there are any."""
        ids: list[str] | None = json.loads(self._paths.records())["ids"]
        return ids

    @property
    def subjects(self) -> list[str] | None:
        """Whom each path was recorded from, if that is known."""
        subjects: list[str] | None = json.loads(self._paths.records())["subjects"]
        return subjects

    @property
    def attributes(self) -> dict[str, list[str]]:
        """The columns that are constant within each path, as text with a value per path."""
        attributes = json.loads(self._paths.records())["attributes"]
        return {attribute["name"]: attribute["values"] for attribute in attributes}

    def select(self, label: object) -> Dataset:
        """The paths of one class."""
        return Dataset(self._paths.select(str(label)))

    def split(self, at: object) -> tuple[Dataset, Dataset]:
        """What comes before a date or a row (counted from 1), and the rest."""
        before, after = self._paths.split(str(at))
        return Dataset(before), Dataset(after)

    def __getstate__(self) -> dict[str, Any]:
        paths = self._paths
        return {
            "format": _FORMAT,
            "values": paths.values().reshape(-1, paths.channels()),
            "lengths": paths.lengths(),
            "times": paths.times(),
            "facts": paths.facts(),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_format(state, _FORMAT)
        paths = _native.Paths(floats(state["values"]), state["lengths"])
        Dataset.__init__(self, paths.restored(state["facts"], state["times"]))

    def __len__(self) -> int:
        return len(self._paths.lengths())

    def __repr__(self) -> str:
        return f"<Dataset: {'; '.join([self._shape, *self.notes])}>"


def words(values: Iterable[Any] | None) -> list[str] | None:
    """Ids or labels as text. A missing one is empty, and 2.0 is ``2``."""

    def word(value: Any) -> str:
        if isinstance(value, float | np.floating) and not value % 1:
            return str(int(value))
        return "" if str(value) in ("nan", "None", "<NA>", "NaT") else str(value)

    return None if values is None else [word(value) for value in values]


def read(
    source: Any,
    *,
    ids: Iterable[Any] | None = None,
    subjects: Iterable[Any] | None = None,
    labels: Iterable[Any] | None = None,
    attributes: Mapping[str, Iterable[Any]] | None = None,
    **options: Any,
) -> Dataset:
    """Read a file, a folder, a frame, a list of frames, or an array in which NaN marks gaps.

    The options are the command line's input flags: ``layout``, ``columns``, ``id_column``,
    ``subject_column``, ``variable_column``, ``attribute_columns``, ``time_column``,
    ``label_column``, ``missing``, ``ignore_times``, ``header``, ``header_row``, ``separator``,
    ``decimal``, ``dates``, ``sheet`` and ``axes``.

    ``ids``, ``subjects``, ``labels`` and each of ``attributes`` have a value per path. They give an
    array what a table's columns would.
    """
    paths = _read(source, _options(options))
    listed = [{"name": name, "values": words(own)} for name, own in (attributes or {}).items()]
    records = to_json(ids=words(ids), subjects=words(subjects), attributes=listed or None)
    if records != "{}" or labels is not None:
        paths = paths.with_records(records, words(labels))
    return Dataset(paths)


def _options(options: dict[str, Any]) -> str:
    """A list may be given as one value, or as text with commas. A column may be a number."""

    def as_list(value: Any) -> list[str]:
        if isinstance(value, str):
            return value.split(",")
        return [*map(str, value)] if isinstance(value, Iterable) else [str(value)]

    given = {name: value for name, value in options.items() if value is not None}
    for name, value in given.items():
        if name in ("columns", "attribute_columns", "missing"):
            given[name] = as_list(value)
        elif name.endswith("_column"):
            given[name] = ",".join(as_list(value))
    return to_json(**given)


def _read(source: Any, options: str) -> _native.Paths:
    if isinstance(source, str | os.PathLike):
        return _native.Paths.read_file(source, options)
    if isinstance(source, Dataset):
        if options != "{}":
            raise ValueError("a dataset is already read; give the options when it is first read")
        return source._paths
    table = from_frames(source, options)
    if table is not None:
        return table
    if isinstance(source, list | tuple) and len({np.shape(path) for path in source}) > 1:
        source = _padded([floats(path) for path in source])
    return _native.Paths.read_array(floats(source).astype(float, copy=False), options)


def _padded(paths: list[Array]) -> Array:
    padded = np.full((len(paths), max(map(len, paths)), *paths[0].shape[1:]), np.nan)
    for row, path in zip(padded, paths, strict=True):
        row[: len(path)] = path
    return padded


def with_times(x: Any, times: Any) -> Dataset:
    """Give a sample its times, as numbers, dates or durations: one array for all, or one each."""
    paths = sample(x)
    each = [times] * len(paths.lengths()) if np.ndim(next(iter(times))) == 0 else times
    if [len(own) for own in each] != paths.lengths():
        raise ValueError("the times do not match the paths' lengths; give one time per point")
    joined = np.concatenate([np.asarray(own) for own in each])
    if joined.dtype.kind in "Mm":
        return Dataset(paths.with_times(_frames.times(joined)))
    return Dataset(paths.with_times({"numbers": floats(joined).astype(float)}))


@checked
def simulate(process: str, paths: int, steps: int, *, seed: int = 0, **parameters: Any) -> Array:
    """Simulate an array shaped (paths, steps + 1, channels).

    The processes are ``walk``, ``dependent-walk``, ``signal``, ``brownian``, ``gbm``, ``fbm``,
    ``ou``, ``arma``, ``garch``, ``heston`` and ``jump-diffusion``. ``sigmoments simulate --help``
    lists their parameters. Two samples with one seed share their noise.
    """
    simulated = _native.Paths.simulate(to_json(process=process, **parameters), paths, steps, seed)
    return simulated.values().reshape(paths, steps + 1, -1)


@checked
def delete_ticks(x: Any, most: int, *, seed: int = 0) -> Dataset:
    """Delete up to ``most`` points of each path at random. The others keep their times."""
    return Dataset(sample(x).delete_ticks(most, seed))
