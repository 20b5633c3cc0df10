"""Transformers for scikit-learn. They take arrays (path, time, channel), or lists of paths."""

from __future__ import annotations

from typing import Any

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ._convert import Array, column_order, sample, sample_like
from ._data import Dataset
from ._kernels import Kernel
from ._signatures import log_signature, signature


class SignatureFeatures(TransformerMixin, BaseEstimator):  # type: ignore[misc]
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
        self.channels_ = sample(X).channels()
        self._order = column_order(X)
        return self

    def transform(self, X: Any) -> Array:
        """A row of features per path."""
        check_is_fitted(self)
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


class LowRankFeatures(TransformerMixin, BaseEstimator):  # type: ignore[misc]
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
        self.kernel_ = Kernel("low-rank", **self.get_params()).fit(X)
        return self

    def transform(self, X: Any) -> Array:
        """A row of features per path."""
        check_is_fitted(self)
        return self.kernel_.features(X)
