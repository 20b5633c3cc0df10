"""What the test finds out about a study, checked against the same study made plain by hand."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import sigmoments as sm
from numpy.lib.stride_tricks import sliding_window_view


def walks(seed, *shape):
    return np.random.default_rng(seed).normal(size=shape).cumsum(1)


def same(a, b):
    return a.p_value == b.p_value and np.isclose(a.statistic, b.statistic, atol=1e-6)


X, Y = walks(1, 20, 21), walks(2, 20, 21)


@pytest.mark.parametrize("frequency", ["MS", "ME", "QS", "B", "D", "h", "s", "ms"])
def test_regular_dates_count_as_even(frequency):
    def dated(paths, start):
        return sm.with_times(paths, pd.date_range(start, periods=21, freq=frequency).to_numpy())

    result = sm.compare(dated(X, "2001-02-01"), dated(Y, "2031-07-03"))
    even = [sm.with_times(paths, np.arange(21.0)) for paths in (X, Y)]
    assert same(result, sm.compare(*even))


def test_another_rate_is_still_a_difference():
    days = np.datetime64("2031-01-01") + np.arange(21)
    weeks = np.datetime64("2031-01-01") + 7 * np.arange(21)
    result = sm.compare(sm.with_times(X, days), sm.with_times(Y, weeks))
    assert (result.findings[0].kind, result.findings[0].y) == ("duration", pytest.approx(140))


@pytest.mark.parametrize(
    "times", [None, np.arange(600) / 12, np.datetime64("1980-01") + np.arange(600)]
)
def test_the_parts_of_a_series_share_their_phase(times):
    series = np.random.default_rng(3).normal(size=(1, 600)) + 3 * np.sin(np.arange(600) * np.pi / 6)
    whole = sm.read(series) if times is None else sm.with_times(series, times)
    before, after = whole.split(27.4 if times is not None and times.dtype == float else 330)
    # The second part is the shorter, and starts 329 points in.
    by_hand = sm.compare(series[:, 5:329], series[:, 329:], window=12).to_dict()
    result = sm.compare(before, after, window=12).to_dict()
    assert (result["x"], result["reject"]) == (by_hand["x"], False)
    assert sm.compare(series[:, :329], series[:, 329:], window=12).reject


@pytest.mark.parametrize("times", [np.arange(21) / 252, np.arange(21) ** 2 / 252])
def test_rounded_times_are_the_same_times(times):
    rounded = [float(f"{time:.6g}") for time in times]
    result = sm.compare(sm.with_times(X, times), sm.with_times(Y, rounded))
    assert (
        result.p_value == sm.compare(sm.with_times(X, rounded), sm.with_times(Y, rounded)).p_value
    )


@pytest.mark.parametrize("store", [np.float32, lambda paths: paths.round(4)])
def test_samples_are_rounded_alike(store):
    x, y = [100 / 3 + paths - paths[:, :1] for paths in (X, Y)]
    assert same(sm.compare(x, store(y)), sm.compare(store(x), store(y)))


def test_whole_numbers_differ_from_measurements():
    x, y = np.random.default_rng(0).normal(size=(2, 40, 21))
    assert sm.compare((x / 2).round(), 0.57 * y).reject


def test_copies_count_once_unless_chance_or_the_other_sample_gives_them():
    result = sm.compare(X[[*range(20), 3, 3, 7]], Y)
    assert same(result, sm.compare(X, Y))
    assert "sets aside 3 paths" in str(result)
    tosses = np.random.default_rng(0).integers(2, size=(2, 30, 6)).cumsum(2)
    dead = np.concatenate([X[:17], np.zeros((3, 21))])
    for x, y in [tosses, (X, X[np.arange(40) % 9]), (dead, Y)]:
        assert sm.compare(x, y).to_dict()["unit_counts"] == [len(x), len(y)]


@pytest.mark.parametrize("stride", [1, 5, 10])
@pytest.mark.parametrize("rebase", [lambda w: w, lambda w: w - w[:, :1], lambda w: w / w[:, :1]])
def test_overlapping_windows_are_their_history(stride, rebase):
    history = 100 + walks(4, 1, 801)[0]
    windows = rebase(sliding_window_view(history, 21)[::stride])
    others = rebase(100 + walks(5, 60, 21))
    result = sm.compare(np.random.default_rng(0).permutation(windows), others).to_dict()
    assert (result["x"]["paths"], result["units"]) == (40, "blocks")


def test_a_wild_cell_is_named_and_hides_nothing():
    x = X.copy()
    x[4, 7] = 9.96921e36
    result = sm.compare(x, 2 * Y)
    assert result.findings[0].kind == "volatility"
    assert "path 4, point 7" in str(result)


def cohort(effect=0.0):
    subject, trial = np.divmod(np.arange(36), 3)
    group = np.array(["a", "b", "c"])[subject % 3]
    age = 30 + 4 * subject
    paths = walks(6, 36, 21) * np.where(group == "c", 1 + effect, 1)[:, None]
    per_path = {
        "subject": subject,
        "trial": trial,
        "group": group,
        "age": age,
        "site": subject // 6,
    }
    columns = {name: np.repeat(values, 21) for name, values in per_path.items()}
    return pd.DataFrame({**columns, "time": np.tile(np.arange(21), 36), "value": paths.ravel()})


def test_two_files_number_their_own_subjects():
    x, y = sm.read(X, subjects=np.arange(20) // 2), sm.read(Y, subjects=np.arange(20) // 2)
    apart, paired = sm.compare(x, y), sm.compare(x, y, paired=True)
    assert "10 subject ids in common" in str(apart)
    assert (apart.to_dict()["unit_counts"], paired.to_dict()["splits"]) == ([10, 10], 2**10)
    assert same(apart, sm.compare(X, Y, subjects=[np.arange(20) // 2] * 2))


def test_pairs_go_by_id_and_histories_by_date():
    order = np.random.default_rng(0).permutation(20)
    by_id = sm.compare(sm.read(X, ids=range(20)), sm.read(Y[order], ids=order), paired=True)
    assert by_id.to_dict()["independence"].startswith("Pairs")
    assert np.isclose(by_id.p_value, sm.compare(X, Y, paired=True).p_value, atol=0.1)
    with pytest.raises(ValueError, match="20 and 19 paths"):
        sm.compare(X, Y[1:], paired=True)

    dates = pd.date_range("2031-01-01", periods=300)
    a, b = [pd.Series(own, dates) for own in walks(7, 2, 300)]
    common = sm.compare(a[30:280], b[30:280], window=10, paired=True)
    assert same(sm.compare(a[30:], b[:280], window=10, paired=True), common)


def test_a_finding_is_the_difference_within_strata():
    site = np.arange(40) < 30, np.arange(40) < 10
    x, y = [
        walks(seed, 40, 1) / 5 + 10 * own[:, None] for seed, own in zip((8, 9), site, strict=True)
    ]
    finding = sm.compare(x, y + 1, strata=site).findings[0]
    assert (finding.direction, finding.y - finding.x) == ("higher", pytest.approx(1, abs=0.2))


def test_groups_say_which_differ():
    result = sm.compare_groups({"a": X, "b": X + Y / 100, "c": 2 * walks(3, 20, 21)})
    assert sorted(result.differing) == [("a", "c"), ("b", "c")]
    assert (result.findings[0].kind, result.findings[0].between[1]) == ("volatility", "in c")
    assert pickle.loads(pickle.dumps(result)).to_html() == result.to_html()


def test_dependence_on_a_number_and_on_a_path():
    dose = np.linspace(1, 3, 40)
    first, second = walks(1, 40, 41), walks(2, 40, 41)
    finding = sm.dependence(first * dose[:, None], dose).findings[0]
    assert (finding.kind, finding.direction) == ("volatility", "higher")
    finding = sm.dependence(first, 0.3 * first + 0.95 * second).findings[0]
    assert (finding.kind, finding.y) == ("correlation", pytest.approx(0.3, abs=0.07))
    assert (
        sm.dependence(first * dose[:, None], second * dose[:, None]).findings[0].kind
        == "volatility"
    )


@pytest.mark.parametrize(
    ("flags", "ask"),
    [
        ("--groups all --strata site", lambda data: sm.compare_groups(data, strata="site")),
        ("--covariate age", lambda data: sm.dependence(data, "age")),
        ("--classes a c", lambda data: sm.compare(data.select("a"), data.select("c"))),
    ],
)
def test_the_command_gives_the_same_result(tmp_path, flags, ask):
    file, report = tmp_path / "cohort.csv", tmp_path / "report.html"
    cohort(effect=1).to_csv(file, index=False)
    command = [sys.executable, "-m", "sigmoments", "test", file, "--json", "--report", report]
    printed = json.loads(subprocess.check_output([*command, *flags.split()]))
    assert printed["units"] == "subjects"
    assert printed["p_value"] == ask(sm.read(file)).p_value
    assert printed["independence"] in report.read_text()


def test_windows_keep_to_the_local_clock_past_holes_and_summer_time():
    dates = pd.date_range("2031-02-01", periods=2400, freq="h", tz="Europe/Berlin")
    series = pd.Series(dates.hour + np.random.default_rng(0).normal(size=2400), dates)
    parts = sm.read(series.drop(dates[[100, 101, 700, 1900]])).split("2031-03-25")
    result = sm.compare(*parts, window=24)
    assert (result.to_dict()["x"]["min_length"], result.reject) == (23, False)


def test_a_slightly_different_rate_is_not_rounding():
    result = sm.compare(sm.with_times(X, 30 * np.arange(21)), sm.with_times(Y, 31 * np.arange(21)))
    assert result.findings[0].kind == "duration"


def test_fill_values_in_many_paths_are_wild_but_curves_with_a_node_are_not():
    x, y = X.copy(), 2 * Y
    x[:6, 3] = y[:6, 3] = 1e30
    assert "So were 11 more" in str(sm.compare(x, y))
    wave = np.sin(np.linspace(0, 2 * np.pi, 21))
    result = sm.compare(X[:, :1] * wave, Y[:, :1] * wave)
    assert result.to_dict()["notes"] == []


def test_pairs_that_are_equal_or_only_shifted():
    for same_again in (X, X.astype("f4"), X.round(3)):
        assert sm.compare(X, same_again, paired=True).p_value == 1
    assert sm.compare(X, X + 1, paired=True).findings[0].kind in ("start", "level")


def test_pairs_are_not_exchanged_across_strata():
    phase = np.arange(20) < 17
    with pytest.raises(ValueError, match="choose wider strata"):
        sm.compare(X, Y, paired=True, strata=(phase, ~phase))


def test_partners_are_matched_by_subject():
    subjects = np.arange(20)
    result = sm.dependence(
        sm.read(X, subjects=subjects), sm.read((X + Y)[::-1], subjects=subjects[::-1])
    )
    assert same(result, sm.dependence(X, X + Y))
    with pytest.raises(ValueError, match="window="):
        sm.dependence(X[0], Y[0])
