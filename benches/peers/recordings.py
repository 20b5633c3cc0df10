"""Power on real recordings, beside a permutation test on whitened MiniRocket features."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import sigmoments as sm
from sktime.transformations.panel.rocket import MiniRocket
from timing import Array, markdown

REPEATS = 50
PERMUTATIONS = 499
MOST_PATHS = 120
MOST_POINTS = 600
# Whitening turns each eigenvalue w into w / (w + r), where r is this share of their mean.
RIDGE = 0.3
# The problems that are neither solved by every test nor by none.
HALVES = {
    "used in the design": {
        "ArrowHead": ["five", "subgroup", "imitation"],
        "Chinatown": ["five", "subgroup", "imitation"],
        "ChlorineConcentration": ["imitation"],
        "CricketX": ["five", "subgroup", "imitation"],
        "DodgerLoopGame": ["five", "subgroup", "imitation"],
        "EthanolLevel": ["twenty", "imitation"],
    },
    "held out": {
        "BME": ["five", "subgroup"],
        "Computers": ["twenty", "imitation"],
        "DiatomSizeReduction": ["subgroup", "imitation"],
        "ECG200": ["five", "subgroup", "imitation"],
        "FaceAll": ["five", "subgroup", "imitation"],
        "FordA": ["twenty", "imitation"],
    },
}


def commonest_classes(archive: Path, name: str) -> list[Array]:
    """The complete paths of a data set's two commonest classes, shaped (path, time)."""
    files = [archive / name / f"{name}_{part}.tsv" for part in ("TRAIN", "TEST")]
    rows = np.concatenate([np.loadtxt(file, delimiter="\t", ndmin=2) for file in files])
    rows = rows[np.isfinite(rows).all(axis=1)]
    labels, counts = np.unique(rows[:, 0], return_counts=True)
    stride = -(-(rows.shape[1] - 1) // MOST_POINTS)
    commonest = labels[np.argsort(-counts, kind="stable")[:2]]
    return [rows[rows[:, 0] == label, 1::stride][:MOST_PATHS] for label in commonest]


def samples(kind: str, first: Array, second: Array, random: np.random.Generator) -> list[Array]:
    if kind == "imitation":
        mixing = random.normal(size=(20, len(first))) / np.sqrt(len(first) - 1)
        second = first.mean(axis=0) + mixing @ (first - first.mean(axis=0))
    first, second = random.permutation(first), random.permutation(second)
    if kind == "subgroup":
        return [first[:30], np.vstack([first[30:51], second[:9]])]
    return [own[: 5 if kind == "five" else 20] for own in (first, second)]


def minirocket_rejects(x: Array, y: Array, seed: int) -> bool:
    pooled = np.vstack([x, y])[:, None, :].astype(np.float32)
    features = MiniRocket(5040, random_state=seed, n_jobs=-1).fit_transform(pooled).to_numpy(float)
    features = (features - features.mean(axis=0)) / np.maximum(features.std(axis=0), 1e-9)
    values, vectors = np.linalg.eigh(features @ features.T)
    gram = vectors * (values / (values + RIDGE * values.mean())) @ vectors.T
    return sm.permutation_test(gram, first=len(x), permutations=PERMUTATIONS, seed=seed).reject


def rows(archive: Path, only: str) -> Iterator[list[str]]:
    everything = []
    for half, problems in HALVES.items():
        powers = []
        for name, kind in [(name, kind) for name, kinds in problems.items() for kind in kinds]:
            if only not in f"{name}, {kind}":
                continue
            first, second = commonest_classes(archive, name)
            verdicts = []
            for seed in range(REPEATS):
                x, y = samples(kind, first, second, np.random.default_rng(seed))
                ours = sm.compare(x, y, permutations=PERMUTATIONS, seed=seed).reject
                verdicts.append([ours, minirocket_rejects(x, y, seed)])
            powers.append(np.mean(verdicts, axis=0))
            yield [f"{name}, {kind}", *(f"{power:.2f}" for power in powers[-1])]
        if powers:
            yield [f"**mean, {half}**", *(f"{power:.2f}" for power in np.mean(powers, axis=0))]
        everything += powers
    yield ["**mean**", *(f"{power:.2f}" for power in np.mean(everything, axis=0))]


def run(only: str, archive: Path) -> str:
    method = f"""# Power on real recordings

Rejections at the 5% level in {REPEATS} repeats, with {PERMUTATIONS} permutations. The data are the
two commonest classes of twelve sets in the UCR archive (Dau, Keogh et al.), with at most
{MOST_PATHS} paths of each, thinned to at most {MOST_POINTS} points.

- *five* and *twenty*: that many paths of each class.
- *subgroup*: 30 paths of one class against 30, of which 9 are of the other.
- *imitation*: 20 paths against 20 from a Gaussian law with their class's mean and covariance.

The peer is sktime's MiniRocket (Dempster, Schmidt and Webb), with 5,040 standardized features. Its
linear kernel is whitened as our own kernels are."""
    table = markdown(["Problem", "Default test", "Whitened MiniRocket"], rows(archive, only))
    return f"{method}\n\n{table}"
