"""Two-sample tests."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from . import _native
from ._convert import Array, checked, floats, sample, to_json
from ._kernels import Kernel


class Finding(NamedTuple):
    """One way in which two samples differ. ``x`` and ``y`` are in the data's own units."""

    kind: str
    spread: bool
    channel: str | None
    other_channel: str | None
    stretch: list[float] | None
    direction: str
    x: float
    y: float
    effect: float
    p_value: float
    name: str
    description: str
    explains: list[str]

    def __repr__(self) -> str:
        return f"<Finding: {self.description}>"


class Comparison:
    """Whether two samples differ, and how. It prints in plain words, and shows as a report."""

    def __init__(self, native: _native.Comparison) -> None:
        self._native: _native.Comparison | None = native
        self._json, self._text, self._html = native.to_json(), native.text(), ""
        fields = self.to_dict()
        #: The share of permutations, the real one included, with a statistic at least as large.
        self.p_value: float = fields["p_value"]
        #: Whether the p-value is at most alpha.
        self.reject: bool = fields["reject"]
        #: The fused score or, for a single kernel, what ``to_dict()['statistic_kind']`` names.
        self.statistic: float = fields["statistic"]
        #: If the test rejects, how the samples differ, largest effect first.
        self.findings = [Finding(**finding) for finding in fields["findings"]]

    def to_dict(self) -> dict[str, Any]:
        """Everything, as ``sigmoments test --json`` prints it."""
        return dict(json.loads(self._json))

    def to_html(self) -> str:
        """The report, as one self-contained page."""
        return self._native.html() if self._native else self._html

    def save_report(self, path: str | os.PathLike[str]) -> None:
        """Write the report to a file."""
        _native.write_text(path, self.to_html())

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_native": None, "_html": self.to_html()}

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        import html

        # In a frame of its own, so that the page's style stays out of the notebook's.
        page = html.escape(self.to_html())
        return f'<iframe srcdoc="{page}" style="width:100%;height:40rem;border:0"></iframe>'


def compare(
    x: Any,
    y: Any,
    *,
    seed: int | None = None,
    permutations: int | None = None,
    alpha: float | None = None,
    window: int | None = None,
    block: int | None = None,
    rebase: Literal["subtract", "divide"] | None = None,
    ignore_speed: bool = False,
    ignore_times: bool = False,
    kernel: Kernel | None = None,
    channel_names: Sequence[str] | None = None,
) -> Comparison:
    """Test whether two samples of time series come from the same process.

    The default test needs no tuning. It uses seed 0, 999 permutations and the level 0.05.

    ``window`` cuts each series into windows of that many steps, and allows for their dependence;
    ``block`` fixes how many neighbours are permuted together. ``rebase`` makes the test blind to
    where paths start, and ``ignore_speed`` to how fast they run. With ``kernel``, exactly that
    kernel is used: as it was fitted or, if it was not, fitted to both samples pooled.
    """
    settings = to_json(
        seed=seed,
        permutations=permutations,
        alpha=alpha,
        window=window,
        block=block,
        rebase=rebase,
        ignore_speed=ignore_speed,
        ignore_times=ignore_times,
        kernel=None if kernel is None else _kernel_settings(kernel, seed),
    )
    names = None if channel_names is None else list(channel_names)
    fitted = None if kernel is None else kernel._fitted
    options = to_json(ignore_times=ignore_times)
    samples = [sample(data, options) for data in (x, y)]
    if kernel is not None and kernel._order and kernel._order["channels"]:
        samples = [paths.in_order(kernel._order["channels"]) for paths in samples]
    return Comparison(_native.compare(samples[0], samples[1], settings, names, fitted))


def _kernel_settings(kernel: Kernel, seed: int | None) -> dict[str, Any]:
    if not isinstance(kernel, Kernel):
        raise ValueError(f"kernel is {kernel!r}; give one such as Kernel('signature', order=1)")
    return kernel.settings if seed is None else {"seed": seed, **kernel.settings}


class Verdict(NamedTuple):
    """The outcome of a permutation test. ``null`` has each split's statistic, observed first."""

    p_value: float
    reject: bool
    statistic: float
    smallest_p_value: float
    enumerated: bool
    null: Array


def _matrix(values: Any, features: bool) -> Array:
    matrix = np.asarray(values)
    if matrix.ndim != 2:
        raise ValueError(f"the matrix has the shape {matrix.shape}; give two axes")
    # A Gram matrix is its own transpose, so either order serves without a copy.
    transposed = matrix if not features and matrix.flags.c_contiguous else matrix.T
    return floats(transposed).astype(float, copy=False).T


@checked
def permutation_test(
    matrix: Any,
    first: int,
    *,
    features: bool = False,
    seed: int | None = None,
    permutations: int | None = None,
    alpha: float | None = None,
    block: int | None = None,
) -> Verdict:
    """Test the ``first`` items of a pooled sample against the rest, from a kernel of your own.

    ``matrix`` is the pooled sample's Gram matrix or, with ``features``, a row per item. Several
    matrices in a list are fused into one test. ``block`` permutes that many neighbours together.
    """
    several = len(matrix) > 0 and np.ndim(matrix[0]) == 2
    matrices = [_matrix(one, features) for one in (matrix if several else [matrix])]
    sizes = [first, max(len(matrices[0]) - first, 0)]
    settings = to_json(seed=seed, permutations=permutations, alpha=alpha)
    text, null = _native.permutation_test(matrices, features, sizes, block, settings)
    fields = {**json.loads(text), "null": np.array(null)}
    return Verdict(*(fields[name] for name in Verdict._fields))


@checked
def mmd(
    matrix: Any,
    first: int,
    *,
    features: bool = False,
    statistic: Literal["unbiased", "biased", "studentized"] = "unbiased",
) -> float:
    """The squared MMD between the ``first`` items of a pooled sample and the rest."""
    return _native.mmd(_matrix(matrix, features), features, first, json.dumps(statistic))


@checked
def threshold(sizes: tuple[int, int], bounds: tuple[float, float], *, alpha: float = 0.05) -> float:
    """The distribution-free threshold of the unbiased statistic, for a kernel within ``bounds``."""
    return _native.threshold(alpha, sizes, bounds)
