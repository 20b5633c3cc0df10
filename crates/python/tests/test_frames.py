import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sigmoments as sm
import xarray as xr

PATHS, POINTS = 12, 9
X = sm.simulate("brownian", PATHS, POINTS - 1, seed=1)
Y = sm.simulate("brownian", PATHS, POINTS - 1, seed=2)


def long(paths):
    ids, times = np.divmod(np.arange(PATHS * POINTS), POINTS)
    return pd.DataFrame({"id": ids, "time": times, "value": paths.ravel()})


def test_every_source_gives_one_p_value(tmp_path):
    def saved(write, name):
        return lambda frame: (write(frame, tmp_path / name, index=False), sm.read(tmp_path / name))[
            1
        ]

    def dated(paths):
        frame = long(paths.round(6))
        days = pd.Timestamp("2031-01-01") + pd.to_timedelta(frame.time**2, "D")
        return frame.assign(id="p" + frame.id.astype(str), time=days)

    sources = [
        saved(pd.DataFrame.to_csv, "a.csv"),
        saved(pd.DataFrame.to_excel, "a.xlsx"),
        saved(pd.DataFrame.to_parquet, "a.parquet"),
        lambda frame: frame,
        lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
        lambda frame: frame.convert_dtypes(),
        pl.from_pandas,
        lambda frame: pl.from_pandas(frame).lazy(),
        pa.Table.from_pandas,
    ]
    for make in (lambda paths: long(paths.round(6)), dated):
        results = [sm.compare(source(make(X)), source(make(Y))) for source in sources]
        assert len({(result.p_value, result.statistic) for result in results}) == 1
        assert results[0].to_dict()["x"]["paths"] == PATHS


class Tensor:
    """Offers an array, as torch and JAX do."""

    def __init__(self, values):
        self.values = values

    def __array__(self, dtype=None, copy=None):
        return self.values


@pytest.mark.parametrize("wrap", [Tensor, xr.DataArray])
def test_what_offers_an_array_acts_as_that_array(wrap):
    one_path = X[:2, :, 0].T
    assert np.array_equal(sm.signature(wrap(one_path), 2), sm.signature(one_path, 2))
    assert sm.compare(wrap(X), wrap(Y)).statistic == sm.compare(X, Y).statistic


def test_a_list_of_frames_matches_channels_by_name():
    first = pd.DataFrame({"time": [0, 2, 3], "a": [1.5, 2, 3], "b": [4.5, 5, 6]})
    dataset = sm.read([first, pl.from_pandas(first[["b", "time", "a"]])])
    assert dataset.channel_names == ["a", "b"]
    assert np.array_equal(dataset.paths[0], dataset.paths[1])
    assert dataset.times.tolist() == [[0, 2, 3]] * 2


def test_the_outer_level_of_an_index_tells_the_paths():
    assert np.array_equal(sm.read(pd.DataFrame(X[..., 0]).stack()).paths, X)
    unnamed = long(X).set_index(["id", "time"]).rename_axis([None, None])
    assert np.array_equal(sm.read(unnamed).paths, X)


@pytest.mark.parametrize(
    "index",
    [
        pd.period_range("2031-01", periods=4, freq="M"),
        pd.to_timedelta([0, 1, 5, 6], "h"),
        pd.Index(pd.date_range("2031-01-01", periods=4).date),
        pd.date_range("2031-03-29", periods=4, tz="Europe/Berlin"),
    ],
)
def test_an_index_of_times_sorts_the_rows(index):
    dataset = sm.read(pd.Series([0.5, 1.5, 2.5, 3.5], index).iloc[[2, 0, 3, 1]])
    assert dataset.paths.ravel().tolist() == [0.5, 1.5, 2.5, 3.5]
    assert dataset.times is not None


@pytest.mark.parametrize("dtype", ["int64", "Int64", "uint64"])
def test_long_ids_stay_apart(dtype):
    frame = long(X).assign(id=lambda own: (own.id + 10**18).astype(dtype))
    for source in (frame, pl.from_pandas(frame)):
        assert sm.read(source).ids == [str(10**18 + path) for path in range(PATHS)]


def test_either_level_of_a_column_name_picks_it():
    names = pd.MultiIndex.from_product([["Close", "Volume"], ["Q"]])
    frame = pd.DataFrame(X[:2, :, 0].T, pd.date_range("2031-01-01", periods=POINTS), names)
    assert np.array_equal(sm.read(frame, columns=["Close"]).paths, X[:1])


def test_a_fill_value_in_a_frame_is_asked_about():
    frame = long(X)
    frame.loc[5, "value"] = -999
    with pytest.raises(ValueError, match="missing=.*-999"):
        sm.read(frame)
    assert len(sm.read(frame, missing=-999).paths[0]) == POINTS - 1


@pytest.mark.parametrize("shape", [(200, 1), (10, 6, 100)])
def test_an_array_that_may_be_transposed_gets_a_note(shape):
    x, y = np.random.default_rng(0).normal(size=(2, *shape))
    assert "axes=" in str(sm.compare(x, y, permutations=19))


def test_a_dataset_keeps_its_values_when_the_array_is_refilled():
    array = X.copy()
    dataset = sm.with_times(array, np.arange(POINTS) ** 2)
    array[:] = 0
    assert np.array_equal(dataset.paths, X)


def test_transformers_match_channels_by_name():
    from sigmoments.sklearn import LowRankFeatures, SignatureFeatures

    frame = long(X).assign(other=Y.ravel())
    for transformer in (SignatureFeatures(), LowRankFeatures(rank=4)):
        features = transformer.fit(frame).transform(frame)
        assert np.array_equal(transformer.transform(frame.iloc[:, ::-1]), features)


def test_a_dataset_pickles_with_all_that_it_knows():
    frame = long(X).rename(columns={"id": "trial"})
    frame = frame.assign(patient=frame.trial // 3, site="east", other=Y.ravel())
    frame["time"] = pd.Timestamp("2031-01-01") + pd.to_timedelta(frame.time, "D")
    frame.loc[4, "other"] = np.nan
    before = sm.read(frame)
    after = pickle.loads(pickle.dumps(before))
    assert (after.cadence, after.subjects[3], after.missing.sum()) == ("daily", "1", 1)
    for name in ("paths", "times", "dates", "missing", "ids", "attributes", "channel_names"):
        assert np.array_equal(getattr(after, name), getattr(before, name)), name


@pytest.mark.parametrize("window", [None, 3])
def test_a_stream_goes_on_after_pickling(window):
    path = X[:2, :, 0].T
    stream = sm.SignatureStream(channels=2, depth=3, window=window)
    stream.push(path[:5])
    copy = pickle.loads(pickle.dumps(stream))
    for own in (stream, copy):
        own.push(path[5:])
    assert np.array_equal(copy.signature, stream.signature)


def test_an_array_can_be_given_ids_and_results_use_them():
    ids = [f"run {path}" for path in range(PATHS)]
    result = sm.compare(sm.read(X, ids=ids), 3 * Y).to_dict()
    assert result["typical_x_names"] == [ids[path] for path in result["typical_x"]] != []


def test_the_arrays_of_one_npz_file_can_be_the_samples(tmp_path):
    file = tmp_path / "a.npz"
    np.savez(file, real=X, made=Y)
    assert np.array_equal(sm.read(file, sheet="made").paths, Y)
    np.savez(file, x=X, y=np.repeat(["sham", "drug"], PATHS // 2))
    assert np.array_equal(sm.read(file).select("drug").paths, X[PATHS // 2 :])
