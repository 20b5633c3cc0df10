"""The questions: two samples, several groups, and dependence."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from . import _frames, _native
from ._convert import as_numpy, sample, to_json
from ._data import Dataset, words
from ._kernels import Kernel
from ._tests import Association, Comparison

Rebase = Literal["subtract", "divide"]

# The attribute under which strata that are given as values are stored.
_STRATUM = "stratum"


def _names_columns(strata: Any) -> list[str]:
    """The columns that ``strata`` names, if it is a name or a tuple or list of names."""
    if isinstance(strata, str):
        return strata.split(",")
    is_listed = isinstance(strata, list | tuple) and all(isinstance(own, str) for own in strata)
    return list(strata) if is_listed else []


class _Study:
    """Samples with their subjects and strata, and the test that is asked of them."""

    def __init__(
        self,
        samples: Mapping[str, Any],
        subjects: Any,
        strata: Any,
        covariate: str | None = None,
        *,
        kernel: Kernel | None = None,
        channel_names: Sequence[str] | None = None,
        **settings: Any,
    ) -> None:
        if kernel is not None and not isinstance(kernel, Kernel):
            raise ValueError(f"kernel is {kernel!r}; give one such as Kernel('signature', order=1)")
        columns = _names_columns(strata)
        self._options = to_json(
            ignore_times=settings.get("ignore_times"),
            subject_column=subjects if isinstance(subjects, str) else None,
            attribute_columns=columns + ([covariate] if covariate else []),
        )
        of_each = [
            [subjects] * len(samples)
            if isinstance(subjects, str)
            else _for_each(samples, "subjects", subjects),
            _for_each(samples, "strata", None if columns else strata),
        ]
        self.samples = [self._read(*own) for own in zip(samples.values(), *of_each, strict=True)]
        if kernel is not None:
            if kernel._order and kernel._order["channels"]:
                self.samples = [own.in_order(kernel._order["channels"]) for own in self.samples]
            seed = settings.get("seed")
            settings["kernel"] = ({} if seed is None else {"seed": seed}) | kernel.settings
        settings["strata"] = columns or (None if strata is None else [_STRATUM])
        names = None if channel_names is None else list(channel_names)
        self.ask = _native.Asking(to_json(**settings), names, kernel._fitted if kernel else None)

    def _read(self, data: Any, subjects: Any, strata: Any) -> _native.Paths:
        paths = sample(data, self._options)
        if isinstance(subjects, str):
            is_table = _frames.is_frame(data) or _frames.is_list_of_frames(data)
            subjects = None if is_table else _attribute(paths, subjects)
        if subjects is None and strata is None:
            return paths
        attributes = None if strata is None else [{"name": _STRATUM, "values": words(strata)}]
        return paths.with_records(to_json(subjects=words(subjects), attributes=attributes), None)


def _attribute(paths: _native.Paths, name: str) -> list[str]:
    for own, values in Dataset(paths).attributes.items():
        if own.lower() == name.lower():
            return values
    raise ValueError(f"the paths have no attribute called {name}; give a subject for each path")


def _for_each(samples: Mapping[str, Any], what: str, given: Any) -> list[Any]:
    """One entry of ``given`` for each sample, by its name or its place."""
    if given is None:
        return [None] * len(samples)
    if isinstance(given, Mapping):
        by_name = {str(name): own for name, own in given.items()}
        given = [by_name[name] for name in samples if name in by_name]
    if isinstance(given, str) or len(given) != len(samples):
        raise ValueError(f"{what} must hold a list for each sample, with a value for each path")
    return list(given)


def compare(
    x: Any,
    y: Any,
    *,
    paired: bool = False,
    subjects: Any = None,
    strata: Any = None,
    seed: int | None = None,
    permutations: int | None = None,
    alpha: float | None = None,
    window: int | None = None,
    block: int | None = None,
    rebase: Rebase | None = None,
    ignore_speed: bool = False,
    ignore_times: bool = False,
    kernel: Kernel | None = None,
    channel_names: Sequence[str] | None = None,
) -> Comparison:
    """Test whether two samples of time series come from the same process.

    The default test needs no tuning. It uses seed 0, 999 permutations and the level 0.05.

    ``paired`` matches paths by subject, id or position, and two histories by date. ``subjects`` and
    ``strata`` are each ``(of_x, of_y)``, with a value for each path, or a column's name. A table or
    a dataset brings its own subjects.

    ``window`` cuts each series into windows of that many steps, and allows for their dependence;
    ``block`` fixes how many neighbours are permuted together. ``rebase`` makes the test blind to
    where paths start, and ``ignore_speed`` to how fast they run. With ``kernel``, exactly that
    kernel is used: as it was fitted or, if it was not, fitted to both samples pooled.
    """
    study = _Study(
        {"x": x, "y": y},
        subjects,
        strata,
        paired=paired,
        seed=seed,
        permutations=permutations,
        alpha=alpha,
        window=window,
        block=block,
        rebase=rebase,
        ignore_speed=ignore_speed,
        ignore_times=ignore_times,
        kernel=kernel,
        channel_names=channel_names,
    )
    return Comparison(study.ask.compare(study.samples[0], study.samples[1]))


def compare_groups(
    groups: Any, *, subjects: Any = None, strata: Any = None, **settings: Any
) -> Association:
    """Test whether several samples all come from one process, and say which differ.

    ``groups`` maps each name to a sample, or is a dataset with classes. ``subjects`` and ``strata``
    hold a list for each group, by name or in order. The other keywords are :func:`compare`'s.
    """
    if getattr(groups, "labels", None):
        groups = {label: groups.select(label) for label in dict.fromkeys(groups.labels) if label}
    if not isinstance(groups, Mapping):
        raise ValueError("give the groups as {name: sample}, or as a dataset with classes")
    named = {str(name): data for name, data in groups.items()}
    study = _Study(named, subjects, strata, **settings)
    return Association(study.ask.groups(list(zip(named, study.samples, strict=True))))


def dependence(
    paths: Any, on: Any, *, subjects: Any = None, strata: Any = None, **settings: Any
) -> Association:
    """Test whether paths depend, in any way, on a number or on a second path for each.

    ``on`` is a number for each path, the name of a column or attribute, or a second sample, whose
    paths are matched by id or by position. ``subjects`` and ``strata`` have a value for each path,
    or are one column's name. The other keywords are :func:`compare`'s.
    """
    subjects, strata = [
        own if own is None or isinstance(own, str) else [own] for own in (subjects, strata)
    ]
    column = on if isinstance(on, str) else None
    study = _Study({"paths": paths}, subjects, strata, column, **settings)
    first = study.samples[0]
    if column is not None:
        return Association(study.ask.covariate(first, column, None))
    # Beside one history, a flat array is a second history.
    if len(first.lengths()) == 1 or not _is_flat(on):
        second = sample(on, to_json(ignore_times=settings.get("ignore_times")))
        return Association(study.ask.partners(first, second))
    try:
        values = np.asarray(as_numpy(on), dtype=float).ravel().tolist()
    except (TypeError, ValueError):
        raise ValueError("the covariate is not numbers; use compare_groups for classes") from None
    name = getattr(on, "name", None) or "the covariate"
    return Association(study.ask.covariate(first, str(name), values))


def _is_flat(data: Any) -> bool:
    """Whether this is one value for each path, and not a sample."""
    if isinstance(data, list | tuple):
        return all(np.ndim(own) == 0 and not _frames.is_frame(own) for own in data)
    levels = getattr(getattr(data, "index", None), "nlevels", 1)
    return len(getattr(data, "shape", ())) == 1 and levels == 1
