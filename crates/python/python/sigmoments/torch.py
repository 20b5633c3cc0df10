"""Signatures, kernels and losses that PyTorch can differentiate.

They work under ``torch.compile`` and ``torch.func``. A tensor on another device is computed on the
CPU and returned to its device.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import torch
from torch import Tensor

from ._convert import Array
from ._functions import Functions
from ._operations import NO_SECOND_DERIVATIVE, chosen, operation

__all__ = [
    "branched_signature",
    "gram",
    "join_signatures",
    "log_signature",
    "matched",
    "mmd",
    "score",
    "signature",
    "signature_coefficients",
    "sliding_signature",
]


def _to_numpy(tensors: Sequence[Tensor]) -> list[Array]:
    return [tensor.numpy(force=True) for tensor in tensors]


def _from_numpy(arrays: Sequence[Array], like: Tensor) -> list[Tensor]:
    return [torch.from_numpy(array).to(like.device).contiguous() for array in arrays]


@torch.library.custom_op("sigmoments::forward", mutates_args=())
def _forward(inputs: list[Tensor], name: str, wanted: list[bool]) -> list[Tensor]:
    return _from_numpy(operation(name).forward(_to_numpy(inputs), wanted), inputs[0])


@_forward.register_fake
def _forward_shapes(inputs: list[Tensor], name: str, wanted: list[bool]) -> list[Tensor]:
    shapes = operation(name).shapes([tuple(tensor.shape) for tensor in inputs], wanted)
    return [inputs[0].new_empty(shape) for shape in shapes]


@torch.library.custom_op("sigmoments::backward", mutates_args=())
def _backward(tensors: list[Tensor], name: str, wanted: list[bool]) -> list[Tensor]:
    """The tensors are the inputs, one for each of ``wanted``, the cotangent, and what was kept."""
    arrays = _to_numpy(tensors)
    cotangent, *kept = arrays[len(wanted) :]
    gradients = operation(name).backward(arrays[: len(wanted)], cotangent, kept, wanted)
    return _from_numpy(gradients, tensors[0])


@_backward.register_fake
def _backward_shapes(tensors: list[Tensor], name: str, wanted: list[bool]) -> list[Tensor]:
    return [tensor.new_empty(tensor.shape) for tensor in chosen(tensors, wanted)]


def _over_a_leading_axis(call: Callable[..., list[Tensor]]) -> Callable[..., Any]:
    """The rule for ``vmap``: every operation takes leading axes as it is."""

    def rule(info: Any, axes: Any, tensors: list[Tensor], *settings: Any) -> Any:
        tensors = [
            tensor.expand(info.batch_size, *tensor.shape)
            if axis is None
            else tensor.movedim(axis, 0)
            for tensor, axis in zip(tensors, axes[0], strict=True)
        ]
        results = call(tensors, *settings)
        return results, [0] * len(results)

    return rule


_forward.register_vmap(_over_a_leading_axis(_forward))
_backward.register_vmap(_over_a_leading_axis(_backward))


class _Forward(torch.autograd.Function):
    generate_vmap_rule = True

    @staticmethod
    def forward(name: str, wanted: str, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(_forward(list(inputs), name, _flags(wanted)))

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Any) -> None:
        ctx.name = inputs[0]
        ctx.kept_for = inputs[1]
        ctx.mark_non_differentiable(*output[1:])
        ctx.save_for_backward(*inputs[2:], *output[1:])

    @staticmethod
    def backward(ctx: Any, cotangent: Tensor, *_: Tensor) -> Any:
        needed = ctx.needs_input_grad[2:]
        wanted = _text(needed)
        saved = ctx.saved_tensors
        kept = saved[len(wanted) :] if wanted == ctx.kept_for else ()
        tensors = [*saved[: len(wanted)], cotangent, *kept]
        if torch.is_grad_enabled():
            gradients = list(_Backward.apply(ctx.name, wanted, *tensors))
        else:
            gradients = _backward(tensors, ctx.name, _flags(wanted))
        return (
            None,
            None,
            *[gradients[sum(needed[:i])] if needed[i] else None for i in range(len(needed))],
        )


class _Backward(torch.autograd.Function):
    """The backward pass as a node of its own, so that differentiating it cannot pass for zero."""

    generate_vmap_rule = True

    @staticmethod
    def forward(name: str, wanted: str, *tensors: Tensor) -> tuple[Tensor, ...]:
        return tuple(_backward(list(tensors), name, _flags(wanted)))

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Any) -> None:
        pass

    @staticmethod
    def backward(ctx: Any, *_: Tensor) -> Any:
        raise NotImplementedError(NO_SECOND_DERIVATIVE)


def _text(flags: Sequence[bool]) -> str:
    """Flags as one argument. ``torch.func`` would take a list apart."""
    return "".join(["1" if flag else "0" for flag in flags])


def _flags(text: str) -> list[bool]:
    return [digit == "1" for digit in text]


class _Torch(Functions[Tensor]):
    def _floats(self, values: Sequence[Any]) -> list[Tensor]:
        tensors = [self._array(own) for own in values if not isinstance(own, int | float)]
        if any(tensor.is_complex() for tensor in tensors):
            raise ValueError("the values are complex; give real numbers")
        # As in PyTorch itself, a scalar does not widen the result. Halves are computed as singles.
        types = [tensor.dtype for tensor in tensors if tensor.ndim > 0]
        dtype = reduce(torch.promote_types, types, torch.float32)
        devices = [own.device for own in values if isinstance(own, Tensor)]
        device = devices[-1] if devices else None
        return [
            own.to(device, dtype)
            if isinstance(own, Tensor)
            else torch.tensor(own, dtype=dtype, device=device)
            for own in values
        ]

    def _array(self, values: Any) -> Tensor:
        return values if isinstance(values, Tensor) else torch.tensor(values)

    def _broadcast(self, array: Tensor, shape: tuple[int, ...]) -> Tensor:
        return array if array.shape == shape else array.expand(shape)

    def _broadcast_shapes(self, shapes: list[tuple[int, ...]]) -> tuple[int, ...]:
        return tuple(torch.broadcast_shapes(*shapes))

    def _apply(self, operation: str, floats: list[Tensor], lengths: list[Tensor]) -> Tensor:
        inputs = floats + [own.to(floats[0].device) for own in lengths]
        wanted = _text([own.requires_grad and torch.is_grad_enabled() for own in inputs])
        result: Tensor = _Forward.apply(operation, wanted, *inputs)[0]
        return result


_functions = _Torch()
branched_signature = _functions.branched_signature
gram = _functions.gram
join_signatures = _functions.join_signatures
log_signature = _functions.log_signature
matched = _functions.matched
mmd = _functions.mmd
score = _functions.score
signature = _functions.signature
signature_coefficients = _functions.signature_coefficients
sliding_signature = _functions.sliding_signature
