import tracemalloc

import numpy as np
import pytest
import sigmoments as sm

CORNER = np.array([[0, 0], [1, 0], [1, 1]])
CORNER_SIGNATURE = [1, 1, 1, 0.5, 1, 0, 0.5]


@pytest.mark.parametrize(
    "path",
    [
        *(CORNER.astype(dtype) for dtype in ("i4", "u1", "?", "f2", "f4", ">f8", "O")),
        np.asfortranarray(CORNER, dtype=float),
        np.repeat(CORNER, 2, axis=1).astype(float)[:, ::2],
        CORNER.tolist(),
    ],
)
def test_any_type_and_order(path):
    assert sm.signature(path, 2).tolist() == CORNER_SIGNATURE


def test_batches_may_be_ragged_or_padded():
    padded = np.array([CORNER, [[0, 0], [2, 0], [np.nan, np.nan]]])
    for batch in (padded, [CORNER, padded[1, :2]]):
        assert sm.signature(batch, 2).tolist() == [CORNER_SIGNATURE, [1, 2, 0, 2, 0, 0, 0]]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_floats_are_kept_and_not_copied(dtype):
    x = np.ones((10, 100_000, 2), dtype)
    tracemalloc.start()
    assert sm.signature(x, 2).dtype == dtype
    assert tracemalloc.get_traced_memory()[1] < x.nbytes / 100
    tracemalloc.stop()


@pytest.mark.parametrize("coordinates", ["brackets", "words"])
def test_log_signatures_and_the_way_back(coordinates):
    x = sm.simulate("brownian", 5, 9, channels=3)
    logs = sm.log_signature(x, 4, coordinates=coordinates)
    assert logs.shape == (5, len(sm.log_signature_labels(3, 4)))
    back = sm.signature_from_log(logs, 3, 4, coordinates=coordinates)
    np.testing.assert_allclose(back, sm.signature(x, 4), atol=1e-12)


def test_normalization():
    x = 3 * sm.simulate("brownian", 5, 9, channels=2)
    expected = sm.normalize(sm.signature(x, 3), 2, 3)
    np.testing.assert_allclose(sm.signature(x, 3, normalize=True), expected)
    assert sm.dilation([1, 9]) == pytest.approx(0.6**0.5)


def test_the_ito_ladder_is_a_left_point_sum():
    path = sm.simulate("brownian", 1, 30)[0]
    ladder = sm.branched_signature(path, 2, ito=True)[sm.branched_labels(1, 2).index("[[]1]1")]
    assert ladder == pytest.approx(path[:-1, 0] @ np.diff(path[:, 0]))


def test_streams_and_sliding_windows():
    path = sm.simulate("brownian", 1, 30, channels=2)[0]
    stream = sm.SignatureStream(2, 3, window=5)
    stream.push(path[:-1])
    stream.push(path[-1])
    for found in (stream.signature, sm.sliding_signature(path, 3, 5)[-1]):
        np.testing.assert_allclose(found, sm.signature(path[-6:], 3))


def test_errors():
    with pytest.raises(MemoryError, match="lower the depth"):
        sm.signature(np.zeros((2, 20)), 12)
    with pytest.raises(ValueError, match="point 1, channel 0 is NaN"):
        sm.signature(np.array([0, np.nan, 1]), 2)
    for arguments in [
        (CORNER, -1),
        (CORNER, 0),
        (CORNER * 1j, 2),
        (np.zeros((1,) * 4), 2),
        ([], 2),
    ]:
        with pytest.raises(ValueError):
            sm.signature(*arguments)
