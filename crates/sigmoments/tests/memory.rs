//! Peak memory. The one test has this process to itself.
#![cfg(target_os = "linux")]

use sigmoments::path::Transforms;
use sigmoments::process::{Brownian, Simulator};
use sigmoments::{Run, Settings, Test};

fn peak_mebibytes() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find(|line| line.starts_with("VmHWM:")).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<usize>().unwrap() / 1024
}

#[test]
fn memory_does_not_grow_as_summaries_times_permutations() {
    let draw = |channels, paths, steps, seed| {
        Brownian { channels, ..Brownian::default() }
            .simulate(paths, steps, seed, Run::default())
            .unwrap()
    };
    let lags = Transforms { lags: 1_000_000, ..Transforms::default() };
    assert!(lags.apply(&draw(1, 10, 50, 1)).is_err());
    assert!(peak_mebibytes() < 64, "{} MiB before the refusal", peak_mebibytes());

    for (channels, permutations) in [(100, 99_999), (10_000, 999)] {
        let test = Test::new(Settings { permutations, ..Settings::default() });
        test.run(&draw(channels, 11, 9, 1), &draw(channels, 11, 9, 2), Run::default()).unwrap();
        assert!(peak_mebibytes() < 512, "{} MiB for {channels} channels", peak_mebibytes());
    }
}
