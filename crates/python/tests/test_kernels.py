import pickle

import numpy as np
import pytest
import sigmoments as sm
from distributed import Client, LocalCluster
from sigmoments.sklearn import LowRankFeatures, SignatureFeatures
from sklearn.decomposition import KernelPCA
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

# Circles run one way or the other: only level 2 tells them apart.
CIRCLES = sm.simulate("signal", 60, 20, turns=1, noise=0.1, radius=1, origin_spread=0.2)
LABELS = np.arange(60) % 2
CIRCLES[LABELS == 1] = CIRCLES[LABELS == 1, ::-1]


@pytest.mark.parametrize("name", ["signature", "untruncated", "branched", "low-rank", "flat"])
def test_a_fitted_kernel_pickles_and_gives_consistent_blocks(name):
    x = CIRCLES[:8]
    kernel = sm.Kernel(name, bandwidth="pooled").fit(x)
    whole, copy = kernel.gram(x), pickle.loads(pickle.dumps(kernel))
    np.testing.assert_allclose(copy(x[:3], x[3:]), whole[:3, 3:], rtol=1e-3)
    np.testing.assert_allclose(copy.diagonal(x), np.diag(whole), rtol=1e-3)
    np.testing.assert_allclose(copy.gram(x.astype(np.float32)), whole, rtol=1e-3, atol=1e-3)


def test_a_kernel_stored_in_format_1_opens():
    fitted = '{"settings": {"state": "linear", "depth": 2, "order": 2, "normalize": false}, "channels": 2, "landmarks": []}'  # noqa: E501
    kernel = sm.Kernel.__new__(sm.Kernel)
    kernel.__setstate__({"format": 1, "settings": "{}", "fitted": fitted})
    assert kernel.gram(np.array([[[0, 0], [1, 0], [1, 1]]])).tolist() == [[4.5]]


@pytest.mark.parametrize(
    "features", [SignatureFeatures(), SignatureFeatures(log=True), LowRankFeatures(state="linear")]
)
def test_a_grid_search_finds_the_depth(features):
    depth = f"{type(features).__name__.lower()}__depth"
    search = GridSearchCV(make_pipeline(features, LogisticRegression()), {depth: [1, 2]}, cv=3)
    assert search.fit(CIRCLES, LABELS).best_params_ == {depth: 2}
    assert search.best_score_ > 0.95


def test_a_kernel_serves_svc():
    assert cross_val_score(SVC(kernel=sm.Kernel(depth=2)), CIRCLES, LABELS, cv=3).mean() > 0.95


@parametrize_with_checks([SignatureFeatures(2), LowRankFeatures(2, rank=4)])
def test_the_transformers_conform(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("features", "last"),
    [(SignatureFeatures(2, time=True), "S(2,2)"), (LowRankFeatures(2, rank=3), "level2_2")],
)
def test_features_have_names(features, last):
    assert features.set_output(transform="pandas").fit_transform(CIRCLES).columns[-1] == last


def test_a_kernels_depth_can_be_searched_and_it_keeps_its_fit():
    kernel = sm.Kernel(bandwidth="pooled").fit(CIRCLES)
    search = GridSearchCV(SVC(kernel=kernel), {"kernel__depth": [1, 2]}, cv=3).fit(CIRCLES, LABELS)
    assert search.best_params_ == {"kernel__depth": 2}
    assert search.best_estimator_.kernel.settings == kernel.settings | {"depth": 2, "order": 2}


def test_a_kernel_serves_ridge_regression_and_pca():
    x, kernel = CIRCLES[:, :, 0], sm.Kernel(depth=2)
    gram, new = kernel.gram(x), kernel(x[:5] / 2, x)
    found = KernelRidge(kernel=kernel).fit(x, LABELS).predict(x[:5] / 2)
    np.testing.assert_allclose(
        found, KernelRidge(kernel="precomputed").fit(gram, LABELS).predict(new)
    )
    found = KernelPCA(2, kernel=kernel).fit(x).transform(x[:5] / 2)
    np.testing.assert_allclose(found, KernelPCA(2, kernel="precomputed").fit(gram).transform(new))


def test_dask_matches_one_process():
    kernel, low_rank = sm.Kernel(order=1).fit(CIRCLES), sm.Kernel("low-rank").fit(CIRCLES)
    parts = np.array_split(CIRCLES, 3)
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as client:
        blocks = client.gather([[client.submit(kernel.gram, a, b) for b in parts] for a in parts])
        features = client.gather(client.map(low_rank.features, parts))
    np.testing.assert_allclose(np.block(blocks), kernel.gram(CIRCLES), atol=1e-12)
    np.testing.assert_allclose(np.vstack(features), low_rank.features(CIRCLES), atol=1e-12)


def test_a_zigzag_that_cancels_too_much_for_f32_is_still_right():
    zigzag = np.tile(np.array([[0, 0], [3, 3]], "f4"), (5, 1))
    settings = {"kernel": "untruncated", "state": "linear", "normalize": False}
    gram = sm.gram(zigzag[None], **settings)
    assert gram.dtype == np.float32
    assert gram[0, 0] == pytest.approx(np.i0(2 * np.sqrt(18)), rel=3e-5)
