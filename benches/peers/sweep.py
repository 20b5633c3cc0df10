"""A seeded random sweep of shapes, in search of one on which a peer is faster."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import peers
import sigmoments as sm
from timing import agree, brownian, fastest, markdown, milliseconds, seconds

SIGNATURE_SHAPES = 100
GRAM_SHAPES = 30
LISTED = 6


def shapes(seed: int) -> Iterator[tuple[int, int, int, int]]:
    """(paths, points, channels, depth): the depth is uniform, and the rest log-uniform."""
    generator = np.random.default_rng(seed)
    while True:
        sides = np.exp(generator.uniform(np.log([1, 2, 1]), np.log([10_001, 100_001, 201])))
        yield int(sides[0]), int(sides[1]), int(sides[2]), int(generator.integers(1, 11))


def signature_times() -> Iterator[tuple[str, float, str, float]]:
    for paths, points, channels, depth in shapes(1):
        size = sum(channels**level for level in range(depth + 1))
        if paths * points * (size + 20) <= 2e8 and paths * max(size, points * channels) <= 2e7:
            x = brownian(paths, points, channels)
            ours, others = partial(sm.signature, x, depth), peers.signatures(x, depth)
            agree(ours()[:, 1:], others["pySigLib"](), 1e-8)
            yield (
                f"{paths}×{points}×{channels}, depth {depth}",
                seconds(ours, 0.03),
                *fastest(others, 0.02),
            )


def gram_times() -> Iterator[tuple[str, float, str, float]]:
    for paths, points, channels, depth in shapes(2):
        if paths**2 * (points**2 + 20 * points * channels / 8) * (1 + channels / 50) <= 2e7:
            x = brownian(paths, points, channels) / np.sqrt(channels)
            ours = partial(sm.gram, x, gamma=peers.GAMMA, depth=depth, order=1, normalize=False)
            yield (
                f"{paths}×{points}×{channels}, depth {depth}",
                seconds(ours, 0.03),
                *fastest(peers.rbf_gram(x), 0.02),
            )


def section(title: str, times: Iterator[tuple[str, float, str, float]], count: int) -> str:
    measured = sorted((next(times) for _ in range(count)), key=lambda row: row[3] / row[1])
    ratios = np.array([theirs / ours for _, ours, _, theirs in measured])
    summary = (
        f"On {count} shapes, a peer is faster on {(ratios < 1).sum()}, and the median ratio is"
        f" {np.median(ratios):.1f}. The closest are:"
    )
    print(summary)
    closest = measured[: max(LISTED, (ratios < 1).sum())]
    rows = (
        [shape, milliseconds(ours), peer, milliseconds(theirs), f"{theirs / ours:.2f}"]
        for shape, ours, peer, theirs in closest
    )
    columns = ["Shape", "Ours (ms)", "Fastest peer", "Its time (ms)", "Ratio"]
    return f"## {title}\n\n{summary}\n\n{markdown(columns, rows)}"


def run(only: str) -> str:
    method = (
        "Shapes are drawn from 1 to 10,000 paths, 2 to 100,000 points, 1 to 200 channels and depths"
        " 1 to 10. Those that would take a peer more than about a second are passed over."
    )
    parts = [
        ("Signatures", signature_times(), SIGNATURE_SHAPES),
        (
            "Gaussian Gram matrices of order 1, against pySigLib's RBF kernel",
            gram_times(),
            GRAM_SHAPES,
        ),
    ]
    return "\n\n".join(
        [
            "# A random sweep of shapes",
            method,
            *(section(*part) for part in parts if only in part[0]),
        ]
    )
