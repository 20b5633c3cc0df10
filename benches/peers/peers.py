"""Each peer's call for one job, under each setting that may be its best."""

from functools import partial
from typing import Any

import iisignature
import numpy as np
import pysiglib
import sig_rust
from sktime.dists_kernels.signature_kernel import sqize_kernel
from timing import Array, Work

GAMMA = 0.5


def signatures(x: Array, depth: int) -> dict[str, Work]:
    """Signatures without the leading 1."""
    calls: dict[str, Work] = {
        "pySigLib": partial(pysiglib.sig, x, depth, n_jobs=-1),
        "pySigLib, one thread": partial(pysiglib.sig, x, depth),
        "iisignature": partial(iisignature.sig, x, depth),
    }
    # sig-rust takes only f64.
    return {**calls, "sig-rust": partial(sig_rust.sig, x, depth)} if x.dtype == float else calls


def log_signatures(x: Array, depth: int) -> dict[str, Work]:
    """Lyndon-bracket coordinates. Preparing the basis is not timed."""
    channels = x.shape[-1]
    pysiglib.prepare_log_sig(channels, depth, 2, device="cpu")
    calls: dict[str, Work] = {"pySigLib": partial(pysiglib.log_sig, x, depth, method=2, n_jobs=-1)}
    # On a large basis, iisignature's default method and sig-rust's preparation take too long.
    small = channels**depth <= 1000
    basis = iisignature.prepare(channels, depth, "" if small else "s")
    calls["iisignature"] = partial(iisignature.logsig, x, basis)
    if small:
        calls["sig-rust"] = partial(sig_rust.logsig, x, sig_rust.prepare(channels, depth))
    return calls


def sliding(path: Array, depth: int, window: int) -> dict[str, Work]:
    def streamed() -> Any:
        stream = pysiglib.SigWindowStream(path.shape[1], depth, window + 1, n_jobs=-1)
        stream.push_batch(path)
        return stream.sig()

    def batched() -> Any:
        windows = np.lib.stride_tricks.sliding_window_view(path, window + 1, axis=0)
        return pysiglib.sig(windows.transpose(0, 2, 1).copy(), depth, n_jobs=-1)

    return {"pySigLib, as a batch": batched, "pySigLib, as a stream": streamed}


def branched_signatures(x: Array, depth: int) -> dict[str, Work]:
    pysiglib.prepare_branched_sig(x.shape[-1], depth, device="cpu")
    return {"pySigLib": partial(pysiglib.branched_sig, x, depth, n_jobs=-1)}


def _batches(name: str, function: Any, x: Array, **settings: Any) -> dict[str, Work]:
    cells = x.shape[1] ** 2
    sizes = {min(len(x), max(1, round((budget / cells) ** 0.5))) for budget in (5e5, 3e6, 3e7)}
    return {
        f"{name}, max_batch {size}": partial(function, x, x, n_jobs=-1, max_batch=size, **settings)
        for size in sorted(sizes)
    }


def rbf_gram(x: Array) -> dict[str, Work]:
    """pySigLib's cheapest Gaussian kernel: another kernel than ours, on the same grid."""
    state = pysiglib.RBFKernel(1 / GAMMA)
    return _batches(
        "pySigLib RBF", pysiglib.sig_kernel_gram, x, dyadic_order=0, static_kernel=state
    )


def untruncated_gram(x: Array, order: int) -> dict[str, Work]:
    name = f"pySigLib polynomial of order {order}"
    return _batches(name, pysiglib.sig_kernel_gram, x, method="polynomial", order=order)


def branched_gram(x: Array, depth: int) -> dict[str, Work]:
    return _batches("pySigLib", pysiglib.branched_sig_kernel_gram, x, depth=depth, dyadic_order=0)


def linear_gram(x: Array, depth: int) -> dict[str, Work]:
    def product() -> Any:
        rows = pysiglib.sig(x, depth, scalar_term=True, n_jobs=-1)
        return rows @ rows.T

    return {"pySigLib and numpy": product}


def sktime_gram(x: Array, depth: int) -> dict[str, Work]:
    """The order-1 Gaussian kernel over the upper triangle, from numpy's double differences."""

    def gram() -> Any:
        matrix, norms = np.empty((len(x), len(x))), (x**2).sum(axis=2)
        for i, j in zip(*np.triu_indices(len(x)), strict=True):
            state = np.exp(-GAMMA * (norms[i][:, None] + norms[j] - 2 * x[i] @ x[j].T))
            matrix[i, j] = matrix[j, i] = sqize_kernel(np.diff(np.diff(state), axis=0), depth)
        return matrix

    return {"sktime": gram}


def permutations(gram: Array, count: int) -> dict[str, Work]:
    """Each split's unbiased statistic for two halves, the real split first."""

    def product() -> Any:
        half = len(gram) // 2
        signs = np.tile(np.repeat([1.0, -1.0], half), (count + 1, 1))
        np.random.default_rng(0).permuted(signs[1:], axis=1, out=signs[1:])
        signed = np.einsum("ij,ij->i", signs @ gram, signs) - np.trace(gram)
        total = gram.sum() - np.trace(gram)
        return (total + signed) / (2 * half * (half - 1)) - (total - signed) / (2 * half**2)

    return {"numpy": product}
