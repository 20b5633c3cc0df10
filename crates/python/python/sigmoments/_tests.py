"""The results of tests, and tests on a matrix of your own."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from . import _native
from ._convert import Array, checked, floats, to_json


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
    between: Sequence[str] = ("in X", "in Y")
    interval: list[float] | None = None
    dates: list[str] | None = None

    def __repr__(self) -> str:
        return f"<Finding: {self.description}>"


class Result:
    """The answer to a question. It prints in plain words, and shows as a report."""

    def __init__(self, native: _native.Answer) -> None:
        self._native: _native.Answer | None = native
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


class Comparison(Result):
    """Whether two samples differ, and how."""


class Association(Result):
    """Whether paths depend on their group, a number or a second path, and how."""

    @property
    def differing(self) -> list[tuple[str, str]]:
        """The pairs of groups that differ, adjusted for the search. ``to_dict()`` has all."""
        return [tuple(pair["groups"]) for pair in self.to_dict()["pairs"] if pair["differ"]]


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
