"""Data, clocks and tables that the parts share."""

import time
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

Array = np.ndarray[Any, np.dtype[Any]]
Work = Callable[[], Any]


def brownian(paths: int, points: int, channels: int, dtype: Any = np.float64) -> Array:
    """Standard Brownian paths on [0, 1]."""
    steps = np.random.default_rng(paths + points + channels).normal(size=(paths, points, channels))
    return np.array(steps.cumsum(axis=1) / np.sqrt(points), dtype=dtype)


def seconds(work: Work, budget: float = 0.5) -> float:
    """The best time of at least two calls, and of as many more as fit in the budget."""
    # Idle BLAS and OpenMP threads spin for a while, and would slow whoever is timed next.
    time.sleep(min(budget, 0.15))
    times: list[float] = []
    while len(times) < 2 or sum(times) < budget:
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def fastest(peers: dict[str, Work], budget: float = 0.3) -> tuple[str, float]:
    """The fastest of several peers or settings. Only the close ones are timed again."""
    first = {}
    for name, work in peers.items():
        began = time.perf_counter()
        work()
        first[name] = time.perf_counter() - began
    close = [name for name in peers if first[name] < 3 * min(first.values()) + 0.01]
    times = {name: min(first[name], seconds(peers[name], budget)) for name in close}
    return min(times.items(), key=lambda item: item[1])


def error(found: Any, truth: Any) -> float:
    """The largest error, relative to the larger of 1 and the true value."""
    return float(np.max(np.abs(np.asarray(found) - truth) / np.maximum(1, np.abs(truth))))


def agree(found: Any, truth: Any, tolerance: float) -> None:
    if not error(found, truth) <= tolerance:
        raise SystemExit(f"the outputs differ by {error(found, truth):.1e}")


def milliseconds(value: float) -> str:
    return f"{1e3 * value:.3g}" if value < 1 else f"{1e3 * value:.0f}"


def markdown(columns: list[str], rows: Iterable[list[str]]) -> str:
    """A table, printed row by row as it is measured."""
    lines = [columns, ["---"] * len(columns)]
    for row in rows:
        print(" | ".join(row), flush=True)
        lines.append(row)
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
