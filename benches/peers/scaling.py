"""Our own times against each other: threads, floats, ragged batches, state kernels and size."""

import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import sigmoments as sm
from timing import Work, brownian, markdown, seconds

LARGE_WORK = {
    "Gaussian Gram, 200×101×5": ("200, 101, 5", "sm.gram(x, gamma=0.5, order=1)"),
    "one pair of 10,000 points": (
        "2, 10_000, 3",
        "sm.gram(x[:1], x[1:], gamma=0.5, order=1, normalize=False)",
    ),
    "signatures, depth 5, 128×512×8": ("128, 512, 8", "sm.signature(x, 5)"),
}
STATES = ["polynomial", "laplace", "matern32", "matern52", "rational-quadratic"]
# A shared machine's speed drifts, so the two sides of a ratio take turns this many times.
ROUNDS = 5


def ratio(work: Work, reference: Work) -> float:
    times = np.min([[seconds(work, 0.3), seconds(reference, 0.3)] for _ in range(ROUNDS)], axis=0)
    return float(times[0] / times[1])


def apart(code: str, **variables: str) -> list[float]:
    """The numbers that `code` prints in a new process."""
    preamble = "import resource, time, numpy as np, sigmoments as sm; from timing import *\n"
    command, environment = [sys.executable, "-c", preamble + code], {**os.environ, **variables}
    output = subprocess.check_output(command, env=environment, cwd=Path(__file__).parent)
    return [float(word) for word in output.split()]


def threads_and_floats() -> Iterator[list[str]]:
    for name, (shape, call) in LARGE_WORK.items():
        samples = f"(brownian({shape}), brownian({shape}, np.float32))"
        code = f"for x in {samples}: print(seconds(lambda: {call}))"
        rounds = [[apart(code, RAYON_NUM_THREADS=count) for count in "12"] for _ in range(ROUNDS)]
        (one, _), (two, single) = np.min(rounds, axis=0)
        yield [f"Two threads over one: {name}", f"{one / two:.2f}"]
        yield [f"f32 over f64: {name}", f"{two / single:.2f}"]


def kernels() -> Iterator[list[str]]:
    gram = partial(sm.gram, gamma=0.5, order=1)
    lengths = np.random.default_rng(0).integers(100, 1301, size=40)
    ragged = [path[:length] for path, length in zip(brownian(40, 1300, 3), lengths, strict=True)]
    even = brownian(40, int(lengths.mean()), 3)
    cells = (lengths.sum() ** 2 + (lengths**2).sum()) / (40 * 41 * even.shape[1] ** 2)
    yield [
        "Time per cell, 40 paths of 100 to 1,300 points over equal ones",
        f"{ratio(partial(gram, ragged), partial(gram, even)) / cells:.2f}",
    ]

    x = brownian(100, 101, 5)
    variants: dict[str, dict[str, Any]] = {state: {"state": state} for state in STATES}
    variants["rational-quadratic of shape 1.5"] = {"state": STATES[-1], "shape": 1.5}
    for name, settings in variants.items():
        yield [
            f"Time of {name} over the Gaussian",
            f"{ratio(partial(gram, x, **settings), partial(gram, x)):.2f}",
        ]


def default_test() -> Iterator[list[str]]:
    def measure(paths: int, steps: int) -> list[float]:
        return apart(
            f"x, y = (sm.simulate('brownian', {paths}, {steps}, seed=seed) for seed in (1, 2))\n"
            "began = time.perf_counter(); sm.compare(x, y); print(time.perf_counter() - began)\n"
            "print(next(line for line in open('/proc/self/status') if 'VmHWM' in line).split()[1])"
        )

    for large, small in (((100_000, 100), (10_000, 100)), ((20, 99_999), (20, 9_999))):
        (time, kibibytes), (tenth, _) = measure(*large), measure(*small)
        name = f"The default test on {large[0]:,} paths a side of {large[1] + 1:,} points"
        yield [name, f"{time:.1f} s, {kibibytes / 2**20:.2f} GiB"]
        yield ["Its time over that of a tenth of the data", f"{time / tenth:.1f}"]


def importing() -> Iterator[list[str]]:
    code = "import numpy; from time import perf_counter as now\n"
    code += "began = now(); import sigmoments; print(now() - began)"
    best = min(float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(5))
    yield ["`import sigmoments`, after numpy", f"{1e3 * best:.1f} ms"]


def run(only: str) -> str:
    groups = [
        group
        for group in (threads_and_floats, kernels, default_test, importing)
        if only in group.__name__
    ]
    rows = (row for group in groups for row in group())
    method = (
        "From Python, on Brownian paths. Memory is the whole process's peak, the data included."
    )
    return f"# Scaling\n\n{method}\n\n{markdown(['Measure', 'Result'], rows)}"
