"""Signatures, kernels and losses that JAX can differentiate.

They work under ``jit``, ``grad`` and ``vmap``. An array on another device is computed on the CPU
and returned to its device.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from ._convert import Array
from ._functions import Functions
from ._operations import NO_SECOND_DERIVATIVE, Shape, chosen, operation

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


def _on_host(
    work: Callable[[list[Array]], list[Array]], shapes: list[Shape], arrays: Sequence[jax.Array]
) -> list[jax.Array]:
    """The results of ``work``, which have these shapes and the type of the first array."""

    def call(*arrays: jax.Array) -> list[Array]:
        return work([np.asarray(array) for array in arrays])

    # A direct call needs no compiling, and its errors keep their types.
    if not any(isinstance(array, jax.core.Tracer) for array in arrays):
        devices = arrays[0].devices()
        device = next(iter(devices)) if arrays[0].committed and len(devices) == 1 else None
        return [jax.device_put(result, device) for result in call(*arrays)]

    @jax.custom_jvp
    def traced(*arrays: jax.Array) -> Any:
        results = [jax.ShapeDtypeStruct(shape, arrays[0].dtype) for shape in shapes]
        return jax.pure_callback(call, results, *arrays, vmap_method="broadcast_all")

    @traced.defjvp
    def refuse(*_: Any) -> Any:
        raise NotImplementedError(NO_SECOND_DERIVATIVE)

    return list(traced(*arrays))


def _evaluate(name: str, inputs: Sequence[jax.Array], wanted: list[bool]) -> list[jax.Array]:
    shapes = operation(name).shapes([array.shape for array in inputs], wanted)
    return _on_host(partial(operation(name).forward, wanted=wanted), shapes, inputs)


@partial(jax.custom_vjp, nondiff_argnums=(0,))
def _differentiable(name: str, *inputs: jax.Array) -> jax.Array:
    return _evaluate(name, inputs, [])[0]


def _forward(name: str, *primals: Any) -> Any:
    inputs = [jnp.asarray(primal.value) for primal in primals]
    wanted = [
        primal.perturbed and jnp.issubdtype(array.dtype, jnp.floating)
        for primal, array in zip(primals, inputs, strict=True)
    ]
    result, *kept = _evaluate(name, inputs, wanted)
    # A residual can hold only arrays, so a flag is the presence of an empty tuple.
    return result, (inputs, kept, [() if is_wanted else None for is_wanted in wanted])


def _backward(name: str, residuals: Any, cotangent: Any) -> Any:
    inputs, kept, marks = residuals
    wanted = [mark is not None for mark in marks]
    if isinstance(cotangent, jax.custom_derivatives.SymbolicZero):
        return (None,) * len(inputs)

    def work(arrays: list[Array]) -> list[Array]:
        cotangent, *kept = arrays[len(wanted) :]
        return operation(name).backward(arrays[: len(wanted)], cotangent, kept, wanted)

    shapes = [array.shape for array in chosen(inputs, wanted)]
    gradients = _on_host(work, shapes, [*map(jnp.asarray, inputs), cotangent, *kept])
    return tuple(gradients.pop(0) if is_wanted else None for is_wanted in wanted)


_differentiable.defvjp(_forward, _backward, symbolic_zeros=True)


class _Jax(Functions[jax.Array]):
    def _floats(self, values: Sequence[Any]) -> list[jax.Array]:
        arrays = [jnp.asarray(own) for own in values]
        if any(jnp.iscomplexobj(array) for array in arrays):
            raise ValueError("the values are complex; give real numbers")
        dtype = jnp.result_type(jnp.float32, *[array.dtype for array in arrays if array.ndim > 0])
        return [array.astype(dtype) for array in arrays]

    def _array(self, values: Any) -> jax.Array:
        return jnp.asarray(values)

    def _broadcast(self, array: jax.Array, shape: Shape) -> jax.Array:
        return jnp.broadcast_to(array, shape)

    def _broadcast_shapes(self, shapes: list[Shape]) -> Shape:
        return tuple(jnp.broadcast_shapes(*shapes))

    def _apply(
        self, operation: str, floats: list[jax.Array], lengths: list[jax.Array]
    ) -> jax.Array:
        return _differentiable(operation, *floats, *lengths)


_functions = _Jax()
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
