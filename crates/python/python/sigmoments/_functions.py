"""The functions of ``sigmoments.torch`` and ``sigmoments.jax``, written once for both."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Generic, TypeVar, cast

from ._kernels import Kernel
from ._signatures import Coordinates

Tensor = TypeVar("Tensor")

_DEFAULT_KERNEL = Kernel()


def _plain(value: Any) -> Any:
    """A setting as Python's own numbers and lists, whose ``repr`` can be read back."""
    if isinstance(value, dict):
        return {name: _plain(own) for name, own in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(own) for own in value]
    return value.tolist() if hasattr(value, "tolist") else value


class Functions(ABC, Generic[Tensor]):
    """Signatures, kernels and losses on a framework's arrays. A subclass supplies the framework."""

    @abstractmethod
    def _floats(self, values: Sequence[Any]) -> list[Any]:
        """The values as arrays of one float type, on the device of the last that has one."""

    @abstractmethod
    def _array(self, values: Any) -> Any:
        """The values as an array of their own type."""

    @abstractmethod
    def _broadcast(self, array: Any, shape: tuple[int, ...]) -> Any:
        """The array in a larger shape."""

    @abstractmethod
    def _broadcast_shapes(self, shapes: list[tuple[int, ...]]) -> tuple[int, ...]:
        """The shape that holds all of these."""

    @abstractmethod
    def _apply(self, operation: str, floats: list[Any], lengths: list[Any]) -> Tensor:
        """The result of an operation, which is differentiable by ``floats``."""

    def _lengths(self, lengths: Any, paths: Any) -> Any:
        lengths = self._array(lengths)
        shape = tuple(paths.shape[:-2])
        if tuple(lengths.shape) != shape[max(len(shape) - lengths.ndim, 0) :]:
            raise ValueError(f"the lengths have the shape {tuple(lengths.shape)}; give {shape}")
        return self._broadcast(lengths, shape)

    def _on_paths(
        self, name: str, x: Any, lengths: Any, transforms: dict[str, Any], **settings: Any
    ) -> Tensor:
        [x] = self._floats([x])
        if x.ndim == 0:
            raise ValueError("the paths are one number; give (..., time, channel)")
        x = x[:, None] if x.ndim == 1 else x
        ends = [] if lengths is None else [self._lengths(lengths, x)]
        keywords = {"name": name, "channels": int(x.shape[-1]), "transforms": transforms}
        operation = repr(("paths", _plain(keywords | settings)))
        if x.ndim == 2:
            rows: Any = self._apply(operation, [x[None]], [own[None] for own in ends])
            return cast(Tensor, rows[0])
        return self._apply(operation, [x], ends)

    def signature(
        self,
        x: Any,
        depth: int,
        *,
        order: int | None = None,
        normalize: bool = False,
        lengths: Any = None,
        **transforms: Any,
    ) -> Tensor:
        """Signatures of paths shaped (..., time, channel), as (..., coefficient).

        ``lengths``, shaped (...), gives the number of points that count in each path. All else is
        as in :func:`sigmoments.signature`.
        """
        return self._on_paths(
            "signature", x, lengths, transforms, depth=depth, order=order, normalize=normalize
        )

    def log_signature(
        self,
        x: Any,
        depth: int,
        *,
        coordinates: Coordinates = "brackets",
        lengths: Any = None,
        **transforms: Any,
    ) -> Tensor:
        """Like :meth:`signature`, for :func:`sigmoments.log_signature`."""
        return self._on_paths(
            "logarithm", x, lengths, transforms, depth=depth, coordinates=coordinates
        )

    def branched_signature(
        self, x: Any, depth: int, *, ito: bool = False, lengths: Any = None, **transforms: Any
    ) -> Tensor:
        """Like :meth:`signature`, for :func:`sigmoments.branched_signature`."""
        return self._on_paths("branched", x, lengths, transforms, depth=depth, ito=ito)

    def signature_coefficients(
        self, x: Any, words: Sequence[Sequence[int]], *, lengths: Any = None, **transforms: Any
    ) -> Tensor:
        """Like :meth:`signature`, for :func:`sigmoments.signature_coefficients`."""
        return self._on_paths("coefficients", x, lengths, transforms, words=words)

    def sliding_signature(
        self,
        x: Any,
        depth: int,
        window: int,
        *,
        stride: int = 1,
        order: int | None = None,
        **transforms: Any,
    ) -> Tensor:
        """The signature of every window of ``window`` steps, as (..., window, coefficient)."""
        return self._on_paths(
            "sliding", x, None, transforms, depth=depth, order=order, window=window, stride=stride
        )

    def join_signatures(self, first: Any, second: Any, channels: int, depth: int) -> Tensor:
        """The signature of one path followed by another, from theirs."""
        factors = self._floats([first, second])
        leading = self._broadcast_shapes([factor.shape[:-1] for factor in factors])
        factors = [self._broadcast(factor, (*leading, factor.shape[-1])) for factor in factors]
        operation = repr(("join", _plain({"channels": channels, "depth": depth})))
        return self._apply(operation, factors, [])

    def _on_samples(
        self,
        name: str,
        samples: dict[str, Any],
        kernel: Kernel | None,
        gamma: Any,
        lengths: list[Any],
    ) -> Tensor:
        kernel = _DEFAULT_KERNEL if kernel is None else kernel
        if not isinstance(kernel, Kernel):
            raise TypeError(f"the kernel is {kernel!r}; give a sigmoments.Kernel")
        factor = [] if gamma is None else [gamma]
        arrays = self._floats([*factor, *samples.values()])
        factor = arrays[: len(factor)]
        paths = [_as_sample(array) for array in arrays[len(factor) :]]
        leading = self._broadcast_shapes(
            [own.shape[:-3] for own in paths] + [own.shape for own in factor]
        )
        paths = [self._broadcast(own, (*leading, *own.shape[-3:])) for own in paths]
        roles = list(samples) + ["gamma"] * len(factor)
        ends = []
        for role, own, own_lengths in zip(samples, paths, lengths, strict=False):
            if own_lengths is not None:
                roles.append(f"{role}_lengths")
                ends.append(self._lengths(own_lengths, own))
        keywords = {
            "name": name,
            "roles": roles,
            "settings": kernel._settings,
            "fitted": kernel._stored,
        }
        floats = paths + [self._broadcast(own, leading) for own in factor]
        return self._apply(repr(("samples", keywords)), floats, ends)

    def gram(
        self,
        x: Any,
        y: Any = None,
        kernel: Kernel | None = None,
        *,
        gamma: Any = None,
        x_lengths: Any = None,
        y_lengths: Any = None,
    ) -> Tensor:
        """K(X, Y), or K(X, X), for samples shaped (..., path, time, channel), as (..., x, y).

        Whatever the ``kernel`` has not been given or fitted is fitted to ``x``, and is a constant.
        ``gamma`` replaces the kernel's own, and can be trained. ``x_lengths`` and ``y_lengths``,
        shaped (..., path), give the number of points that count in each path.
        """
        if y is None:
            return self._on_samples("within", {"x": x}, kernel, gamma, [x_lengths])
        return self._on_samples("between", {"x": x, "y": y}, kernel, gamma, [x_lengths, y_lengths])

    def matched(
        self,
        x: Any,
        y: Any,
        kernel: Kernel | None = None,
        *,
        gamma: Any = None,
        x_lengths: Any = None,
        y_lengths: Any = None,
    ) -> Tensor:
        """k(x[i], y[i]) for two samples of one size, as (..., path).

        The arguments are those of :meth:`gram`.
        """
        return self._on_samples("matched", {"x": x, "y": y}, kernel, gamma, [x_lengths, y_lengths])

    def mmd(
        self,
        x: Any,
        y: Any,
        kernel: Kernel | None = None,
        *,
        gamma: Any = None,
        x_lengths: Any = None,
        y_lengths: Any = None,
    ) -> Tensor:
        """The unbiased squared MMD between the real sample ``x`` and the generated one ``y``.

        The arguments are those of :meth:`gram`.
        """
        return self._on_samples("mmd", {"x": x, "y": y}, kernel, gamma, [x_lengths, y_lengths])

    def score(
        self,
        x: Any,
        y: Any,
        kernel: Kernel | None = None,
        *,
        gamma: Any = None,
        x_lengths: Any = None,
        y_lengths: Any = None,
    ) -> Tensor:
        """The kernel score E k(Y, Y') - 2 E k(X, Y): the MMD without its term in ``x`` alone.

        The arguments are those of :meth:`gram`.
        """
        return self._on_samples("score", {"x": x, "y": y}, kernel, gamma, [x_lengths, y_lengths])


def _as_sample(array: Any) -> Any:
    """A sample with a channel axis. Two axes are (path, time), as in :func:`sigmoments.gram`."""
    if array.ndim < 2:
        raise ValueError(f"a sample has the shape {tuple(array.shape)}; give (path, time, channel)")
    return array[:, :, None] if array.ndim == 2 else array
