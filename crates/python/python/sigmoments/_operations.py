"""What PyTorch and JAX differentiate, as forward and backward passes on numpy arrays.

An operation is named by a text, since that is all a compiled graph can hold. Its inputs share
their leading axes. The differentiable ones come first, and any lengths after them.
"""

from __future__ import annotations

import ast
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np

from . import _native
from ._convert import Array, checked, floats, to_json
from ._signatures import _basis, _trees

Shape = tuple[int, ...]

NO_SECOND_DERIVATIVE = (
    "sigmoments has first derivatives in reverse mode only; "
    "detach the gradient, or take finite differences of it"
)


class Operation(ABC):
    """A differentiable function. Subclasses treat one item, and this class loops over the rest."""

    # The number of axes in one item of the first input.
    rank: int
    # Whether the result is one number, whose gradient then comes with it at little more cost.
    is_loss = False

    @abstractmethod
    def item_shape(self, shapes: Sequence[Shape]) -> Shape:
        """The shape of one item's result."""

    @abstractmethod
    def evaluate(self, inputs: Sequence[Array], wanted: Sequence[bool]) -> list[Array]:
        """One item's result. A loss adds its gradient by each wanted input."""

    @abstractmethod
    def pull_back(
        self, inputs: Sequence[Array], cotangent: Array, wanted: Sequence[bool]
    ) -> list[Array]:
        """One item's gradient by each wanted input."""

    def shapes(self, inputs: Sequence[Shape], wanted: Sequence[bool]) -> list[Shape]:
        """The shapes of what :meth:`forward` returns."""
        axes = len(inputs[0]) - self.rank
        result = inputs[0][:axes] + self.item_shape([shape[axes:] for shape in inputs])
        return [result, *(chosen(inputs, wanted) if self.is_loss else [])]

    @checked
    def forward(self, inputs: Sequence[Array], wanted: Sequence[bool]) -> list[Array]:
        """The result, and then what :meth:`backward` can reuse."""
        shapes = self.shapes([array.shape for array in inputs], wanted)
        return self._each(inputs, shapes, lambda item: self.evaluate(item, wanted))

    def backward(
        self,
        inputs: Sequence[Array],
        cotangent: Array,
        kept: Sequence[Array],
        wanted: Sequence[bool],
    ) -> list[Array]:
        """The gradient by each wanted input, given what :meth:`forward` ``kept``."""
        if len(kept) == sum(wanted):
            return [np.asarray((slopes.T * cotangent.T).T) for slopes in kept]
        shapes = [array.shape for array in chosen(inputs, wanted)]
        try:
            return self._each(
                [*inputs, cotangent],
                shapes,
                lambda item: self.pull_back(item[:-1], item[-1], wanted),
            )
        except ValueError:
            # Loss scaling relies on a gradient that is not finite coming through as such.
            if np.isfinite(cotangent).all():
                raise
            return [np.full(shape, np.nan, inputs[0].dtype) for shape in shapes]

    def _each(
        self,
        inputs: Sequence[Array],
        shapes: list[Shape],
        work: Callable[[list[Array]], list[Array]],
    ) -> list[Array]:
        leading = inputs[0].shape[: inputs[0].ndim - self.rank]
        dtype = inputs[0].dtype
        if not leading or (self.takes_leading_axes() and math.prod(leading) > 0):
            results = zip(work(list(inputs)), shapes, strict=True)
            return [np.asarray(own, dtype, order="C").reshape(shape) for own, shape in results]
        outputs = [np.empty(shape, dtype) for shape in shapes]
        for index in np.ndindex(leading):
            for output, own in zip(outputs, work([array[index] for array in inputs]), strict=True):
                output[index] = own.reshape(output.shape[len(index) :])
        return outputs

    def takes_leading_axes(self) -> bool:
        """Whether one call can do all the items."""
        return False


def chosen(items: Sequence[Any], wanted: Sequence[bool]) -> list[Any]:
    """The wanted ones among the first items."""
    return [item for item, is_wanted in zip(items, wanted, strict=False) if is_wanted]


class Sample:
    """An array shaped (..., time, channel) as paths, which ``lengths`` may end early."""

    def __init__(self, values: Array, lengths: Array | None = None) -> None:
        self.shape = values.shape
        values = floats(values).reshape(math.prod(self.shape[:-2]), *self.shape[-2:])
        self.is_used = None
        if lengths is None:
            self.paths = _native.Paths(values)
            return
        lengths = lengths.ravel()
        points = values.shape[1]
        if lengths.dtype.kind not in "iu" or not np.all((lengths >= 1) & (lengths <= points)):
            raise ValueError(f"the lengths must be integers from 1 to the {points} points given")
        self.is_used = np.arange(points) < lengths[:, None]
        self.paths = _native.Paths(values[self.is_used], lengths.tolist())

    def laid_out(self, gradient: Array) -> Array:
        """A flat gradient in the shape of the values, with zeros past each path's end."""
        if self.is_used is None:
            return gradient.reshape(self.shape)
        padded = np.zeros((*self.is_used.shape, self.shape[-1]), gradient.dtype)
        padded[self.is_used] = gradient.reshape(-1, self.shape[-1])
        return padded.reshape(self.shape)


@dataclass
class PathMap:
    """A row for each path, or for each of its windows."""

    width: int
    rows: Callable[[_native.Paths], Array]
    gradient: Callable[..., Array]


def _signature(channels: int, depth: int, order: int | None, normalize: bool) -> PathMap:
    settings: dict[str, Any] = {"depth": depth, "order": order, "normalize": normalize}
    return PathMap(
        _native.signature_size(channels, depth),
        partial(_native.signatures, **settings),
        partial(_native.signature_gradient, **settings),
    )


def _sliding(channels: int, depth: int, order: int | None, window: int, stride: int) -> PathMap:
    settings: dict[str, Any] = {"depth": depth, "order": order, "window": window, "stride": stride}
    return PathMap(
        _native.signature_size(channels, depth),
        lambda paths: _native.sliding_signatures(paths, **settings)[0],
        partial(_native.sliding_gradient, **settings),
    )


def _logarithm(channels: int, depth: int, coordinates: Any) -> PathMap:
    basis = _basis(channels, depth, coordinates)
    return PathMap(basis.dimension(), basis.log_signatures, basis.gradient)


def _branched(channels: int, depth: int, ito: bool) -> PathMap:
    trees = _trees(channels, depth)
    return PathMap(
        trees.size(), partial(trees.signatures, ito=ito), partial(trees.gradient, ito=ito)
    )


def _coefficients(channels: int, words: list[list[int]]) -> PathMap:
    chosen_words = _native.Words(channels, words)
    return PathMap(len(words), chosen_words.coefficients, chosen_words.gradient)


_PATH_MAPS: dict[str, Callable[..., PathMap]] = {
    "signature": _signature,
    "sliding": _sliding,
    "logarithm": _logarithm,
    "branched": _branched,
    "coefficients": _coefficients,
}


class OnPaths(Operation):
    """Transforms and then a :class:`PathMap`. The inputs are paths, and perhaps lengths."""

    def __init__(
        self, name: str, channels: int, transforms: dict[str, Any], **settings: Any
    ) -> None:
        self.transforms = to_json(**transforms) if transforms else None
        channels = _native.transformed_channels(self.transforms or "{}", channels)
        self.map = _PATH_MAPS[name](channels, **settings)
        self.given = transforms | settings
        # Standardizing pools the paths of a sample, which is then the item.
        self.rank = 3 if transforms.get("standardize") else 2

    def takes_leading_axes(self) -> bool:
        return self.rank == 2

    def item_shape(self, shapes: Sequence[Shape]) -> Shape:
        *paths, points, _ = shapes[0]
        if "window" not in self.given:
            return (*paths, self.map.width)
        steps = (points - 1) * (2 if self.given.get("lead_lag") else 1)
        steps += bool(self.given.get("basepoint"))
        windows = (steps - self.given["window"]) // max(self.given["stride"], 1) + 1
        return (*paths, max(windows, 0), self.map.width)

    def _transformed(self, paths: _native.Paths) -> _native.Paths:
        return paths.transformed(self.transforms, 1) if self.transforms else paths

    def evaluate(self, inputs: Sequence[Array], wanted: Sequence[bool]) -> list[Array]:
        return [self.map.rows(self._transformed(Sample(*inputs).paths))]

    def pull_back(
        self, inputs: Sequence[Array], cotangent: Array, wanted: Sequence[bool]
    ) -> list[Array]:
        sample = Sample(*inputs)
        gradient = self.map.gradient(self._transformed(sample.paths), cotangents=cotangent.ravel())
        if self.transforms:
            gradient = sample.paths.pull_back(self.transforms, gradient)
        return [sample.laid_out(gradient)]


class Join(Operation):
    """Chen's product of two signatures."""

    rank = 1

    def __init__(self, channels: int, depth: int) -> None:
        self.join = partial(_native.join, channels, depth)
        self.width = _native.signature_size(channels, depth)

    def takes_leading_axes(self) -> bool:
        return True

    def item_shape(self, shapes: Sequence[Shape]) -> Shape:
        if any(shape != (self.width,) for shape in shapes):
            raise ValueError(
                f"the rows have the shapes {shapes}; give rows of {self.width} numbers"
            )
        return (self.width,)

    def evaluate(self, inputs: Sequence[Array], wanted: Sequence[bool]) -> list[Array]:
        return self.join([array.ravel() for array in inputs])

    def pull_back(
        self, inputs: Sequence[Array], cotangent: Array, wanted: Sequence[bool]
    ) -> list[Array]:
        return chosen(self.join([array.ravel() for array in (*inputs, cotangent)]), wanted)


class OnSamples(Operation):
    """A kernel's matrix or loss. ``roles`` names the inputs: x, y, gamma, x_lengths, y_lengths."""

    rank = 3

    def __init__(self, name: str, roles: list[str], settings: str, fitted: str | None) -> None:
        self.name = name
        self.roles = roles
        self.settings = settings
        self.fitted = _native.FittedKernel(fitted) if fitted else None
        self.is_loss = name in ("mmd", "score")

    def item_shape(self, shapes: Sequence[Shape]) -> Shape:
        if self.is_loss:
            return ()
        paths = shapes[0][0]
        return (paths,) if self.name == "matched" else (paths, shapes["y" in self.roles][0])

    def _prepared(self, inputs: Sequence[Array]) -> tuple[_native.FittedKernel, Sample, Sample]:
        given = dict(zip(self.roles, inputs, strict=True))
        x = Sample(given["x"], given.get("x_lengths"))
        y = Sample(given["y"], given.get("y_lengths")) if "y" in given else x
        kernel = self.fitted or _native.FittedKernel.fit(self.settings, x.paths, None)
        return kernel.with_gamma(float(given["gamma"])) if "gamma" in given else kernel, x, y

    def _differentiate(
        self, inputs: Sequence[Array], weights: Array | None, wanted: Sequence[bool]
    ) -> list[Array]:
        kernel, x, y = self._prepared(inputs)
        roles = chosen(self.roles, wanted)
        flags = [role in roles for role in ("x", "y", "gamma")]
        value, by_x, by_y, by_log = kernel.differentiate(
            self.name, x.paths, y.paths, weights, flags
        )
        gradients: dict[str, Callable[[], Array]] = {
            "x": lambda: x.laid_out(by_x),
            "y": lambda: y.laid_out(by_y),
            "gamma": lambda: np.asarray(by_log / (kernel.gamma() or 1.0)),
        }
        return [np.asarray(value), *(gradients[role]() for role in roles)]

    def evaluate(self, inputs: Sequence[Array], wanted: Sequence[bool]) -> list[Array]:
        if self.is_loss:
            return self._differentiate(inputs, None, wanted)
        kernel, x, y = self._prepared(inputs)
        if self.name == "matched":
            return [kernel.matched(x.paths, y.paths)]
        return [kernel.gram(x.paths, None if y is x else y.paths)]

    def pull_back(
        self, inputs: Sequence[Array], cotangent: Array, wanted: Sequence[bool]
    ) -> list[Array]:
        if self.is_loss:
            return [cotangent * slopes for slopes in self._differentiate(inputs, None, wanted)[1:]]
        weights = cotangent.astype(float).reshape(len(cotangent), -1)
        return self._differentiate(inputs, weights, wanted)[1:]


@lru_cache(maxsize=32)
@checked
def operation(text: str) -> Operation:
    """The operation that ``text`` names: the ``repr`` of a class's name and its keywords."""
    kind, keywords = ast.literal_eval(text)
    classes: dict[str, Callable[..., Operation]] = {
        "paths": OnPaths,
        "join": Join,
        "samples": OnSamples,
    }
    return classes[kind](**keywords)
