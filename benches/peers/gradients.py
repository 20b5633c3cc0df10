"""Forward plus backward through PyTorch, beside pySigLib."""

import math
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pysiglib
import sigmoments as sm
import sigmoments.torch as ours
import torch
from peers import GAMMA
from pysiglib import torch_api as theirs
from timing import Work, agree, brownian, fastest, markdown, milliseconds, seconds

Function = Callable[[torch.Tensor], Any]

SIGNATURES = [
    (128, 100, 5, 4),
    (1000, 100, 2, 6),
    (128, 256, 4, 6),
    (32, 1000, 10, 4),
    (128, 512, 8, 5),
]
SMALLER = [(128, 100, 5, 4), (1000, 100, 2, 5), (64, 256, 3, 4)]
LOSSES = [(64, 64, 3), (128, 32, 2), (32, 256, 5)]
TOLERANCES = [0.1, 0.03, 0.01, 3e-3, 1e-3, 1e-4]
KERNELS: dict[str, dict[str, Any]] = {
    "Depth 4, order 1": {"order": 1},
    "Depth 4, order 4": {},
    "Linear, depth 4": {"state": "linear"},
    "Laplace, depth 4, order 1": {"state": "laplace", "order": 1},
    "Untruncated": {"kernel": "untruncated"},
    "Branched": {"kernel": "branched"},
    "Low-rank": {"kernel": "low-rank"},
}
# Prints the peak resident memory in MiB, before and after the loss.
MEMORY = """
import re, torch, sigmoments as sm, sigmoments.torch as ours
peak = lambda: int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) // 1024
x, y = torch.randn(2, 256, 256, 4, dtype=torch.float64).cumsum(2) / 16
before = peak()
ours.mmd(x, y.requires_grad_(), sm.Kernel(order=1)).backward()
print(before, peak())
"""


def gradient(function: Function, x: torch.Tensor) -> Work:
    """One forward and one backward pass, against a fixed random cotangent."""
    x = x.clone().requires_grad_()
    shape = function(x).shape
    cotangent = torch.tensor(np.random.default_rng(0).normal(size=shape), dtype=x.dtype)
    return lambda: torch.autograd.grad(function(x), x, cotangent)[0]


def row(name: str, own: Work, peers: dict[str, Work]) -> list[str]:
    setting, peer = fastest(peers)
    time = seconds(own)
    return [name, milliseconds(time), milliseconds(peer), f"{peer / time:.1f}×", setting]


def beside(name: str, x: torch.Tensor, own: Function, peers: dict[str, Function]) -> list[str]:
    """A row, once the gradients of the squared norms agree. Those ignore the order of a row."""
    first = next(iter(peers.values()))
    found, truth = [gradient(lambda x, f=f: f(x).square().sum(), x)() for f in (own, first)]  # type: ignore[misc]
    scale = truth.abs().max()
    agree(found / scale, (truth / scale).numpy(), 1e-9 if x.dtype == torch.float64 else 1e-3)
    return row(name, gradient(own, x), {name: gradient(peer, x) for name, peer in peers.items()})


def signature_rows(only: str) -> Iterator[list[str]]:
    for dtype, bits in ((np.float64, "f64"), (np.float32, "f32")):
        ratios = []
        for *shape, depth in SIGNATURES:
            name = f"Signature, {'×'.join(map(str, shape))}, depth {depth}, {bits}"
            if only in name:
                x = torch.tensor(brownian(shape[0], shape[1], shape[2], dtype))
                peer = partial(theirs.sig, degree=depth, scalar_term=True, n_jobs=-1)
                result = beside(
                    name, x, partial(ours.signature, depth=depth), {"all threads": peer}
                )
                ratios.append(float(result[3][:-1]))
                yield result
        if len(ratios) == len(SIGNATURES):
            mean = math.prod(ratios) ** (1 / len(ratios))
            yield [f"Their geometric mean, {bits}", "", "", f"{mean:.1f}×", ""]
    for paths, points, channels, depth in SMALLER:
        x = torch.tensor(brownian(paths, points, channels))
        size = f"{paths}×{points}×{channels}, depth {depth}"
        if only in (name := f"Log-signature, {size}"):
            methods: dict[str, Function] = {}
            for method in (2, 3):
                pysiglib.prepare_log_sig(channels, depth, method, device="cpu")
                methods[f"method {method}"] = partial(
                    theirs.log_sig, degree=depth, method=method, n_jobs=-1
                )
            yield beside(name, x, partial(ours.log_signature, depth=depth), methods)
        if only in (name := f"Branched signature, {size}"):
            pysiglib.prepare_branched_sig(channels, depth, device="cpu")
            peer = partial(theirs.branched_sig, degree=depth, scalar_term=True, n_jobs=-1)
            yield beside(
                name, x, partial(ours.branched_signature, depth=depth), {"all threads": peer}
            )


def two_samples(paths: int, points: int, channels: int) -> tuple[torch.Tensor, torch.Tensor]:
    both = torch.tensor(brownian(2 * paths, points, channels))
    return both[:paths], 1.2 * both[paths:]


def untruncated(tolerance: float) -> sm.Kernel:
    return sm.Kernel("untruncated", gamma=GAMMA, normalize=False, tolerance=tolerance)


def tolerance_as_accurate_as(peer: Callable[..., Any], x: torch.Tensor, y: torch.Tensor) -> float:
    """Our loosest tolerance whose loss and gradient are as near the truth as the peer's."""

    def outcome(loss: Callable[..., Any]) -> list[Any]:
        return [loss(x, y), gradient(partial(loss, x), y)()]

    truth = outcome(partial(ours.mmd, kernel=untruncated(1e-11)))
    refined = outcome(partial(peer, dyadic_order=3))
    agree(refined[1] / truth[1].abs().max(), (truth[1] / truth[1].abs().max()).numpy(), 1e-2)
    allowed = [(found - true).norm() for found, true in zip(outcome(peer), truth, strict=True)]
    for tolerance in TOLERANCES:
        own = outcome(partial(ours.mmd, kernel=untruncated(tolerance)))
        if all((a - b).norm() <= most for a, b, most in zip(own, truth, allowed, strict=True)):
            return tolerance
    raise SystemExit("no tolerance is as accurate as pySigLib")


def loss_rows(only: str) -> Iterator[list[str]]:
    state = pysiglib.RBFKernel(1 / GAMMA)
    peer = partial(theirs.sig_mmd, dyadic_order=0, static_kernel=state, n_jobs=-1)
    for shape in LOSSES:
        name = f"MMD, {'×'.join(map(str, shape))} a side"
        if only not in name:
            continue
        x, y = two_samples(*shape)
        sizes = {min(len(x), max(1, round(budget**0.5 / shape[1]))) for budget in (3e5, 3e6)}
        peers = {
            f"max_batch {size}": gradient(partial(peer, x, max_batch=size), y) for size in sizes
        }
        own = partial(ours.mmd, x, kernel=sm.Kernel(gamma=GAMMA, order=1))
        yield row(f"{name}, depth 4, order 1", gradient(own, y), peers)
        tolerance = tolerance_as_accurate_as(peer, x[:4], y[:4])
        own = partial(ours.mmd, x, kernel=untruncated(tolerance))
        yield row(f"{name}, untruncated to {tolerance}", gradient(own, y), peers)


def kernel_rows(only: str) -> Iterator[list[str]]:
    x, y = two_samples(32, 64, 3)
    for name, settings in KERNELS.items():
        if only not in f"Kernel {name}":
            continue
        kernel = sm.Kernel(**settings, bandwidth=None if "Linear" in name else "pooled").fit(x)
        cells = [name]
        for function in (ours.mmd, ours.gram):
            forward = seconds(partial(function, x, y, kernel))
            both = seconds(gradient(partial(function, x, kernel=kernel), y))
            cells += [milliseconds(forward), f"{both / forward:.1f}"]
        yield cells


def run(only: str) -> str:
    columns = [
        "Forward plus backward",
        "Ours (ms)",
        "pySigLib (ms)",
        "Speed-up",
        "Its best setting",
    ]
    rows = (own for part in (signature_rows, loss_rows) for own in part(only))
    costs = [
        "Kernel",
        "MMD (ms)",
        "With its gradient (times)",
        "Gram (ms)",
        "With its gradient (times)",
    ]
    sections = [
        "# Gradients through PyTorch",
        "Shapes are paths × points × channels of Brownian motion. A time is the best of a few. "
        "The signatures' gradients are checked against each other. The MMD's is by the second "
        "sample, under a Gaussian state kernel; pySigLib's is `sig_mmd` with `dyadic_order=0`. The "
        "untruncated kernel has the loosest tolerance at which its loss and gradient on four paths "
        "a side are as accurate as pySigLib's.",
        markdown(columns, rows),
        "What a gradient costs, beside our own forward pass, on 32×64×3 a side:",
        markdown(costs, kernel_rows(only)),
    ]
    if sys.platform == "linux" and only in "Memory":
        before, after = subprocess.check_output([sys.executable, "-c", MEMORY], text=True).split()
        sections.append(
            f"The MMD and its gradient on 256×256×4 a side take the process's peak memory from "
            f"{before} MiB, with PyTorch loaded, to {after} MiB."
        )
        print(sections[-1])
    return "\n\n".join(sections)
