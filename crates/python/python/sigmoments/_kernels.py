"""Kernels on paths."""

from __future__ import annotations

import copy
import inspect
import json
import sys
from typing import Any, Literal

import numpy as np

from . import _native
from ._convert import Array, check_format, column_order, sample_like, to_json

# The version of a pickled kernel's state.
_FORMAT = 2

# Settings that neither a fitted gamma nor the landmarks depend on.
_APART_FROM_THE_FIT = {"depth", "order", "tolerance", "refinement", "normalize", "basepoint"}

Family = Literal["signature", "untruncated", "branched", "low-rank", "flat"]
State = Literal[
    "gauss", "linear", "polynomial", "laplace", "matern32", "matern52", "rational-quadratic"
]


class Kernel:
    """A kernel on paths. It pickles, fitted or not, and serves as a ``kernel`` in scikit-learn.

    The keywords are the command line's kernel flags. One that is left out takes its default, and
    one that the chosen kernel would ignore is an error.

    A gamma that is not given, and a low-rank kernel's landmarks, come from data: from that given to
    :meth:`fit` or, without it, from each call's own.
    """

    def __init__(
        self,
        kernel: Family = "signature",
        *,
        state: State | None = None,
        gamma: float | None = None,
        bandwidth: Literal["consecutive", "pooled"] | None = None,
        degree: int | None = None,
        offset: float | None = None,
        shape: float | None = None,
        depth: int | None = None,
        order: int | None = None,
        tolerance: float | None = None,
        refinement: int | None = None,
        rank: int | None = None,
        approximation: Literal["nystrom", "fourier"] | None = None,
        seed: int | None = None,
        lead_lag: bool | None = None,
        lags: int | None = None,
        time: bool | None = None,
        basepoint: bool | None = None,
        normalize: bool | None = None,
    ) -> None:
        self._settings = to_json(
            kernel=kernel,
            state=state,
            gamma=gamma,
            bandwidth=bandwidth,
            degree=degree,
            offset=offset,
            shape=shape,
            depth=depth,
            order=order,
            tolerance=tolerance,
            refinement=refinement,
            rank=rank,
            approximation=approximation,
            seed=seed,
            lead_lag=lead_lag,
            lags=lags,
            time=time,
            basepoint=basepoint,
            normalize=normalize,
        )
        self._order: dict[str, Any] | None = None
        self._keep(None)

    def _keep(self, fitted: _native.FittedKernel | None) -> None:
        self._fitted = fitted
        # As text too, which `torch.compile` can read without calling the native module.
        self._stored = fitted.to_json() if fitted else None
        _introduce_to_sklearn()

    def fit(self, x: Any, y: Any = None) -> Kernel:
        """Fix what depends on data, from one sample or two pooled. Returns the kernel itself."""
        self._order = column_order(x)
        self._keep(_native.FittedKernel.fit(self._settings, *self._samples(x, y)))
        return self

    def _samples(self, x: Any, y: Any = None) -> tuple[_native.Paths, _native.Paths | None]:
        """Both samples, with their channels in the order of those that the kernel was fitted to."""
        is_one = y is None or y is x
        return sample_like(x, self._order), None if is_one else sample_like(y, self._order)

    def _for(self, x: _native.Paths, y: _native.Paths | None = None) -> _native.FittedKernel:
        return self._fitted or _native.FittedKernel.fit(self._settings, x, y)

    @property
    def settings(self) -> dict[str, Any]:
        """The settings that were given or, once fitted, all that are in force."""
        fitted = self._stored and json.loads(self._stored)["settings"]
        return dict(fitted or json.loads(self._settings))

    def gram(self, x: Any, y: Any = None) -> Array:
        """K(X, X), or K(X, Y) with a row for each path of X."""
        rows, columns = self._samples(x, y)
        return self._for(rows, columns).gram(rows, columns)

    def __call__(self, x: Any, y: Any = None) -> Array:
        """K(X, Y). Unless fitted it adapts to Y alone, scikit-learn's training set.

        Two 1-D arrays of numbers are one path each, and give a number.
        """
        rows, columns = self._samples(x, y)
        if not (_is_one_series(x) and _is_one_series(y)):
            return self._for(columns or rows).gram(rows, columns)
        kernel = self._for(columns or rows)
        if not self._fitted and kernel.gamma() != self.settings.get("gamma"):
            raise ValueError(
                "one pair of paths cannot choose gamma; give gamma=, or call fit first"
            )
        value: Array = kernel.gram(rows, columns)[0, 0]
        return value

    def matched(self, x: Any, y: Any) -> Array:
        """k(x[i], y[i]) for two samples of one size."""
        first, second = self._samples(x, y)
        return self._for(first, second).matched(first, second or first)[:, 0]

    def mmd(self, x: Any, y: Any) -> float:
        """The unbiased squared MMD between two samples. It can be below 0.

        Unless fitted, the kernel adapts to ``x`` alone, so that several ``y`` can be compared.
        """
        real, other = self._samples(x, y)
        return self._for(real).differentiate("mmd", real, other or real, None, [False] * 3)[0]

    def diagonal(self, x: Any) -> Array:
        """k(x, x) for each path."""
        paths = sample_like(x, self._order)
        return self._for(paths).diagonal(paths)[:, 0]

    def features(self, x: Any) -> Array:
        """The low-rank kernel's features: a row per path, whose inner products are the kernel."""
        paths = sample_like(x, self._order)
        features = self._for(paths).features(paths)
        if features is None:
            raise ValueError("only the low-rank kernel has features; use Kernel('low-rank')")
        return features

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Every keyword, with None for those not given, as scikit-learn asks."""
        _introduce_to_sklearn()
        given = json.loads(self._settings)
        return {name: given.get(name) for name in inspect.signature(Kernel).parameters}

    def set_params(self, **settings: Any) -> Kernel:
        """Change some keywords. A fit is kept unless it depends on one of them."""
        before = self.get_params()
        if unknown := settings.keys() - before.keys():
            raise ValueError(
                f"a Kernel has no setting {min(unknown)!r}; it has {', '.join(before)}"
            )
        changed = {name: value for name, value in settings.items() if value != before[name]}
        after = before | changed
        fitted = None
        if self._stored and changed.keys() <= _APART_FROM_THE_FIT:
            stored = json.loads(self._stored)
            fitted_gamma = {"gamma": stored["settings"]["gamma"]}
            stored["settings"] = json.loads(to_json(**(after | fitted_gamma)))
            fitted = _native.FittedKernel(json.dumps(stored))
        self._settings = to_json(**after)
        self._order = self._order if fitted else None
        self._keep(fitted)
        return self

    def __sklearn_clone__(self) -> Kernel:
        """A copy with its fit, since the estimator that holds a kernel never fits it."""
        return copy.deepcopy(self)

    def __getstate__(self) -> dict[str, Any]:
        return {
            "format": _FORMAT,
            "settings": self._settings,
            "fitted": self._stored,
            "order": self._order,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_format(state, _FORMAT)
        self._settings = state["settings"]
        if state["format"] == 1:
            self._settings = _without_ignored(self._settings)
        self._order = state.get("order")
        self._keep(_native.FittedKernel(state["fitted"]) if state["fitted"] else None)

    def __repr__(self) -> str:
        given = json.loads(self._settings)
        return f"Kernel({', '.join(f'{name}={value!r}' for name, value in given.items())})"


def _is_one_series(data: Any) -> bool:
    return isinstance(data, np.ndarray) and data.ndim == 1 and data.dtype != object


def _introduce_to_sklearn() -> None:
    """Have scikit-learn call a kernel on whole samples, as it does its own, not pair by pair."""
    if "sklearn" in sys.modules:
        from sklearn.gaussian_process.kernels import Kernel as WholeMatrixKernel

        WholeMatrixKernel.register(Kernel)


def _without_ignored(settings: str) -> str:
    """Format 1 could hold a setting that another one overrode, which is now an error."""
    given = json.loads(settings)
    for ignored, overriding in (("bandwidth", "gamma"), ("tolerance", "refinement")):
        if overriding in given:
            given.pop(ignored, None)
    return json.dumps(given)


def gram(x: Any, y: Any = None, **settings: Any) -> Array:
    """The Gram matrix of ``Kernel(**settings)``."""
    return Kernel(**settings).gram(x, y)
