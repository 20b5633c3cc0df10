"""Transformers for scikit-learn. They take arrays (path, time, channel), or lists of paths."""

from __future__ import annotations

from itertools import chain, product
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _native
from ._convert import Array, as_numpy, column_order, sample, sample_like, to_json
from ._data import Dataset
from ._frames import is_frame, is_list_of_frames
from ._kernels import Kernel
from ._signatures import log_signature, log_signature_labels, signature


class _OnPaths(BaseEstimator):  # type: ignore[misc]
    """What the estimators share: scikit-learn's rules for input, where that is a plain table."""

    def _validated(self, X: Any, *, reset: bool) -> Any:
        """A 2-D array of (path, time) must keep its width. Other samples may vary in length."""
        if not reset:
            check_is_fitted(self)
        if not issparse(X):
            X = as_numpy(X)
            if not _is_plain_table(X):
                if reset:
                    self.__dict__.pop("n_features_in_", None)
                return X
        types = [np.float64, np.float32]
        return validate_data(self, X, reset=reset, dtype=types, ensure_all_finite="allow-nan")


def _is_plain_table(data: Any) -> bool:
    if is_frame(data) or is_list_of_frames(data) or isinstance(data, np.ma.MaskedArray):
        return False
    if isinstance(data, list | tuple):
        return all(isinstance(row, list | tuple) and np.ndim(row[:1]) == 1 for row in data) and (
            len({len(row) for row in data}) == 1
        )
    is_array = isinstance(data, np.ndarray)
    return is_array and data.ndim <= 2 and (data.size == 0 or np.ndim(data.flat[0]) == 0)


class _Features(TransformerMixin, _OnPaths):  # type: ignore[misc]
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class SignatureFeatures(_Features):
    """Each path's signature or, with ``log``, its log-signature."""

    def __init__(
        self,
        depth: int = 4,
        *,
        order: int | None = None,
        normalize: bool = False,
        log: bool = False,
        lead_lag: bool = False,
        lags: int = 0,
        time: bool = False,
        basepoint: bool = False,
    ) -> None:
        self.depth, self.order, self.normalize, self.log = depth, order, normalize, log
        self.lead_lag, self.lags, self.time, self.basepoint = lead_lag, lags, time, basepoint

    def fit(self, X: Any, y: Any = None) -> SignatureFeatures:
        """Note the channels. Nothing else is learned."""
        X = self._validated(X, reset=True)
        self.channels_ = sample(X).channels()
        self._order = column_order(X)
        return self

    def transform(self, X: Any) -> Array:
        """A row of features per path."""
        X = self._validated(X, reset=False)
        # One that version 0.1 pickled has no order.
        paths = sample_like(X, getattr(self, "_order", None))
        settings = self.get_params()
        if paths.channels() != self.channels_:
            raise ValueError(f"the paths have {paths.channels()} channels, not {self.channels_}")
        if not settings.pop("log"):
            return signature(Dataset(paths), **settings)
        if settings.pop("normalize") or settings.pop("order") not in (None, self.depth):
            raise ValueError("log-signatures take neither normalize nor a lower order")
        return log_signature(Dataset(paths), **settings)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Each feature's word, such as ``S(0,1)``, or its bracket. Channels count from 0."""
        check_is_fitted(self)
        transforms = to_json(lead_lag=self.lead_lag, lags=self.lags, time=self.time)
        channels = _native.transformed_channels(transforms, self.channels_)
        if self.log:
            return np.array(log_signature_labels(channels, self.depth), dtype=object)
        _native.signature_size(channels, self.depth)
        letters = [str(channel) for channel in range(channels)]
        levels = [product(letters, repeat=level) for level in range(self.depth + 1)]
        return np.array([f"S({','.join(word)})" for word in chain(*levels)], dtype=object)


class LowRankFeatures(_Features):
    """Features whose inner products approximate the normalized signature kernel."""

    def __init__(
        self,
        depth: int = 4,
        *,
        rank: int = 128,
        state: str = "gauss",
        gamma: float | None = None,
        bandwidth: str | None = None,
        approximation: str | None = None,
        order: int | None = None,
        normalize: bool = True,
        lead_lag: bool = False,
        lags: int = 0,
        time: bool = False,
        basepoint: bool = False,
        seed: int = 0,
    ) -> None:
        self.depth, self.rank, self.order, self.normalize = depth, rank, order, normalize
        self.state, self.gamma, self.bandwidth = state, gamma, bandwidth
        self.approximation, self.seed = approximation, seed
        self.lead_lag, self.lags, self.time, self.basepoint = lead_lag, lags, time, basepoint

    def fit(self, X: Any, y: Any = None) -> LowRankFeatures:
        """Choose gamma, if it is not given, and the landmarks."""
        self.kernel_ = Kernel("low-rank", **self.get_params()).fit(self._validated(X, reset=True))
        return self

    def transform(self, X: Any) -> Array:
        """A row of features per path."""
        X = self._validated(X, reset=False)
        return self.kernel_.features(X)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """``level0``, and then each level's features, such as ``level2_17``."""
        check_is_fitted(self)
        levels = product(range(1, self.depth + 1), range(self.rank))
        return np.array(["level0", *(f"level{m}_{index}" for m, index in levels)], dtype=object)
