"""The main table: our time, the fastest peer's, and their ratio."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from typing import Any, NamedTuple

import numpy as np
import peers
import sigmoments as sm
from timing import Array, Work, agree, brownian, error, fastest, markdown, milliseconds, seconds

Shape = tuple[int, int, int]
# Our call, and the peers'. Making them checks that the outputs agree.
Race = tuple[Work, dict[str, Work]]

SIGNATURES: list[tuple[Shape, int]] = [
    ((100, 101, 5), 4),
    ((1000, 100, 2), 6),
    ((128, 256, 4), 6),
    ((32, 1000, 10), 4),
    ((128, 512, 8), 5),
    ((1, 100_000, 3), 4),
    ((10_000, 20, 3), 3),
]
USUAL = (100, 101, 5)


class Case(NamedTuple):
    name: str
    race: Callable[[], Race]


def checked(ours: Work, others: dict[str, Work], tolerance: float, skip: int = 0) -> Race:
    """`skip` is 1 where the peers leave out the leading 1."""
    agree(ours()[..., skip:], next(iter(others.values()))(), tolerance)
    return ours, others


def gauss(x: Array, order: int = 1, normalize: bool = True) -> Work:
    return partial(sm.gram, x, gamma=peers.GAMMA, order=order, normalize=normalize)


def against_sktime() -> Race:
    x = brownian(*USUAL)
    return checked(gauss(x, normalize=False), peers.sktime_gram(x, 4), 1e-9)


def against_rbf(shape: Shape) -> Race:
    x = brownian(*shape)
    return gauss(x), peers.rbf_gram(x)


def order_four() -> Race:
    x = brownian(*USUAL)
    return gauss(x, order=4), {"our order 1": gauss(x)}


def default_test() -> Race:
    x = brownian(100, 101, 1)
    return partial(sm.compare, x[:50], x[50:]), peers.rbf_gram(x)


def linear(shape: Shape) -> Race:
    x = brownian(*shape)
    return checked(
        partial(sm.gram, x, state="linear", normalize=False), peers.linear_gram(x, 4), 1e-9
    )


def signatures(shape: Shape, depth: int, dtype: Any) -> Race:
    x = brownian(*shape, dtype)
    others = peers.signatures(x, depth)
    return checked(
        partial(sm.signature, x, depth), others, 1e-9 if dtype is np.float64 else 1e-2, 1
    )


def one_small() -> Race:
    x = brownian(1, 100, 2)[0].copy()
    return checked(partial(sm.signature, x, 4), peers.signatures(x, 4), 1e-9, 1)


def logs(shape: Shape, depth: int) -> Race:
    x = brownian(*shape)
    return checked(partial(sm.log_signature, x, depth), peers.log_signatures(x, depth), 1e-9)


def sliding(window: int) -> Race:
    path = brownian(1, 10_000, 3)[0].copy()
    return checked(
        partial(sm.sliding_signature, path, 4, window), peers.sliding(path, 4, window), 1e-9, 1
    )


def branched(shape: Shape, depth: int) -> Race:
    x = brownian(*shape)
    return checked(
        partial(sm.branched_signature, x, depth), peers.branched_signatures(x, depth), 1e-9, 1
    )


def untruncated(tolerance: float) -> Race:
    x = brownian(*USUAL)
    ours = partial(sm.gram, x, kernel="untruncated", state="linear", normalize=False)
    truth = ours(tolerance=1e-12)
    agree(ours(tolerance=tolerance), truth, tolerance)
    # The peer's lowest order that is accurate enough.
    candidates = (peers.untruncated_gram(x, order) for order in count(2))
    others = next(one for one in candidates if error([*one.values()][1](), truth) <= tolerance)
    return partial(ours, tolerance=tolerance), others


def branched_kernel() -> Race:
    # Scaled down, since the unnormalized kernel is a triple exponential.
    x = brownian(*USUAL) / 4
    ours = partial(sm.gram, x, kernel="branched", state="linear", normalize=False, refinement=1)
    return checked(ours, peers.branched_gram(x, 3), 1e-8)


def permutations() -> Race:
    gram = sm.gram(brownian(2000, 5, 2), gamma=1.0)
    others = peers.permutations(gram, 999)
    agree(sm.permutation_test(gram, 1000).statistic, others["numpy"]()[0], 1e-12)
    return partial(sm.permutation_test, gram, 1000), others


def label(shape: Shape) -> str:
    return "×".join(map(str, shape))


def cases() -> Iterator[Case]:
    yield Case(f"Gaussian Gram, order 1, {label(USUAL)}", against_sktime)
    for shape in (USUAL, (32, 500, 8), (400, 25, 3)):
        yield Case(f"Gaussian Gram, order 1, {label(shape)}", partial(against_rbf, shape))
    yield Case(f"Gaussian Gram, order 4, {label(USUAL)}", order_four)
    for shape in (USUAL, (2000, 101, 5)):
        yield Case(f"Linear Gram, order 4, {label(shape)}", partial(linear, shape))
    for dtype, name in ((np.float64, "f64"), (np.float32, "f32")):
        for shape, depth in SIGNATURES:
            yield Case(
                f"Signatures in {name}, depth {depth}, {label(shape)}",
                partial(signatures, shape, depth, dtype),
            )
    yield Case("One signature, depth 4, 100×2", one_small)
    for shape, depth in SIGNATURES[:3]:
        yield Case(f"Log-signatures, depth {depth}, {label(shape)}", partial(logs, shape, depth))
    for window in (20, 500):
        yield Case(f"Sliding windows of {window} steps, depth 4, 10000×3", partial(sliding, window))
    for shape, depth in ((USUAL, 3), ((1000, 100, 2), 4), ((1, 10_000, 3), 4)):
        yield Case(
            f"Branched signatures, {depth} nodes, {label(shape)}",
            partial(branched, shape, depth),
        )
    for tolerance in (1e-4, 1e-8):
        yield Case(
            f"Untruncated Gram to {tolerance:.0e}, {label(USUAL)}",
            partial(untruncated, tolerance),
        )
    yield Case(f"Branched Gram, depth 3, same grid and values, {label(USUAL)}", branched_kernel)
    yield Case("999 permutations of a 2000×2000 Gram matrix", permutations)
    yield Case("The whole default test, 50 + 50 paths of 101 points", default_test)


def rows(only: str) -> Iterator[list[str]]:
    ratios = {}
    for case in (case for case in cases() if only in case.name):
        ours, others = case.race()
        (peer, theirs), own = fastest(others), seconds(ours)
        ratios[case.name] = theirs / own
        yield [
            case.name,
            milliseconds(own),
            peer,
            milliseconds(theirs),
            f"{theirs / own:.3g}",
        ]
    for prefix in ("Signatures in f64", "Signatures in f32"):
        if logarithms := [
            np.log(ratio) for name, ratio in ratios.items() if name.startswith(prefix)
        ]:
            yield [
                f"{prefix}, geometric mean",
                "",
                "",
                "",
                f"{np.exp(np.mean(logarithms)):.3g}",
            ]


def run(only: str) -> str:
    columns = ["Work", "Ours (ms)", "Fastest peer", "Its time (ms)", "Ratio"]
    method = (
        "Best times from Python, on Brownian paths shaped paths × points × channels. Kernels have"
        " depth 4 unless stated. Outputs are checked to agree, except with pySigLib's RBF kernel,"
        " which is another kernel on the same grid."
    )
    return f"# Beside the peers\n\n{method}\n\n{markdown(columns, rows(only))}"
