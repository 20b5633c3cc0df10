"""Files, frames and simulators."""

from __future__ import annotations

import json
import os
from typing import Any

import numpy as np

from . import _native
from ._convert import Array, checked, floats, from_frame, is_frame, sample, to_json


class Dataset:
    """Paths, with their times, labels and channel names. Any function takes it as a sample."""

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

    def select(self, label: object) -> Dataset:
        """The paths of one class."""
        return Dataset(self._paths.select(str(label)))

    def split(self, at: object) -> tuple[Dataset, Dataset]:
        """What comes before a date or a row (counted from 1), and the rest."""
        before, after = self._paths.split(str(at))
        return Dataset(before), Dataset(after)

    def __len__(self) -> int:
        return len(self._paths.lengths())

    def __repr__(self) -> str:
        return f"<Dataset: {'; '.join([self._shape, *self.notes])}>"


def read(source: Any, **options: Any) -> Dataset:
    """Read a file, a folder, a pandas frame, or an array in which NaN marks missing values.

    The options are the command line's input flags: ``layout``, ``columns``, ``id_column``,
    ``time_column``, ``label_column``, ``header``, ``separator``, ``decimal``, ``dates``, ``sheet``
    and ``axes``.
    """
    columns = options.get("columns")
    if columns is not None:
        options["columns"] = (
            columns.split(",") if isinstance(columns, str) else [*map(str, columns)]
        )
    settings = to_json(**options)
    if isinstance(source, str | os.PathLike):
        return Dataset(_native.Paths.read_file(source, settings))
    if is_frame(source):
        return Dataset(from_frame(source, settings))
    return Dataset(_native.Paths.read_array(floats(source).astype(float, copy=False), settings))


def with_times(x: Any, times: Any) -> Dataset:
    """Give a sample its sampling times: one array for all paths, or one for each."""
    paths = sample(x)
    each = [times] * len(paths.lengths()) if np.ndim(times[0]) == 0 else times
    if [len(own) for own in each] != paths.lengths():
        raise ValueError("the times do not match the paths' lengths; give one time per point")
    return Dataset(paths.with_times(floats(np.concatenate(each)).tolist()))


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
