import json
import pickle
import subprocess
import sys
import threading
import time
from _thread import interrupt_main
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sigmoments as sm

X = sm.simulate("brownian", 25, 15, seed=1)
Y = sm.simulate("brownian", 25, 15, seed=2, volatility=1.1)


@pytest.mark.parametrize(
    ("flags", "kernel"), [([], None), (["--kernel", "low-rank"], sm.Kernel("low-rank"))]
)
def test_the_installed_command_gives_the_same_result(tmp_path, flags, kernel):
    np.save(tmp_path / "x.npy", X)
    np.save(tmp_path / "y.npy", Y)
    command = [Path(sys.executable).with_name("sigmoments"), "test", "x.npy", "y.npy", *flags]
    output = subprocess.check_output([*command, "--json", "--seed", "5"], cwd=tmp_path)
    assert json.loads(output) == sm.compare(X, Y, seed=5, kernel=kernel).to_dict()


def long_frame(paths):
    count, points, _ = paths.shape
    dates = np.tile(pd.date_range("2024-01-01", periods=points), count)
    return pd.DataFrame(
        {"id": np.repeat(range(count), points), "date": dates, "price": paths.ravel()}
    )


def test_every_form_of_a_sample_gives_the_same_p_value(tmp_path):
    long_frame(X).to_parquet(tmp_path / "x.parquet")
    long_frame(X).to_excel(tmp_path / "x.xlsx")
    np.savez_compressed(tmp_path / "x.npz", X)
    flat = X[:, :, 0]
    forms = [flat, np.asfortranarray(X), list(flat), pd.DataFrame(flat), long_frame(X)]
    forms += [long_frame(X).set_index(["id", "date"]), *map(sm.read, tmp_path.iterdir())]
    assert {sm.compare(form, Y).p_value for form in forms} == {sm.compare(X, Y).p_value}


def test_the_result_reads_well_and_pickles():
    result = pickle.loads(pickle.dumps(sm.compare(long_frame(X), long_frame(3 * Y))))
    assert result.reject and result.findings[0].name == "volatility of price"
    assert repr(result).startswith("The samples differ")
    assert "&lt;svg" in result._repr_html_()


def test_a_users_own_gram_matrix():
    features = np.concatenate([X, Y])[:, :, 0]
    gram = features @ features.T
    assert sm.mmd(gram, 25, statistic="biased") == pytest.approx(
        ((X.mean(0) - Y.mean(0)) ** 2).sum()
    )
    from_gram, from_features = (
        sm.permutation_test(gram, 25),
        sm.permutation_test(features, 25, features=True),
    )
    np.testing.assert_allclose(from_gram.null, from_features.null, atol=1e-12)
    separating = np.kron(np.eye(2), np.ones((25, 25)))
    assert sm.permutation_test([gram, separating], 25).p_value == 0.001


def test_errors():
    with pytest.raises(ValueError, match="window="):
        sm.compare(X[:1], Y)
    with pytest.raises(ValueError, match="is inf"):
        sm.compare(X, np.where(Y > 1, np.inf, Y))
    with pytest.raises(ValueError, match="alpha is nan"):
        sm.compare(X, Y, alpha=np.nan)
    with pytest.raises(TypeError, match="gama"):
        sm.gram(X, gama=1)
    with pytest.raises(MemoryError, match="low-rank"):
        sm.gram(np.zeros((1_000_000, 1)), gamma=1)


def test_the_gil_is_released_and_ctrl_c_interrupts():
    hours_of_work = sm.simulate("brownian", 300, 20_000)
    # The timer's thread can only run if the GIL is free.
    threading.Thread(target=lambda: (time.sleep(0.3), interrupt_main())).start()
    with pytest.raises(KeyboardInterrupt):
        sm.gram(hours_of_work, gamma=1)


def test_a_fitted_kernel_is_not_fitted_again():
    x, y, other = np.random.default_rng(0).normal(size=(3, 10, 8)).cumsum(2)
    kernel = sm.Kernel("low-rank", rank=8).fit(other)
    expected = sm.mmd(kernel.gram(np.concatenate([x, y])), 10)
    assert sm.compare(x, y, kernel=kernel).statistic == pytest.approx(expected)


def test_remedies_are_keywords_and_not_flags():
    x = np.random.default_rng(0).normal(size=(10, 8))
    with pytest.raises(ValueError, match="with window="):
        sm.compare(x[:1], x)
    assert 'rebase="subtract"' in str(sm.compare(x, x + 100))
