use crate::arrays::{npy, open};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use sigmoments_io::{Layout, ReadOptions};

fn originals() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("a.csv", b"Title\n\nid;date;x;y;label\na;13.01.2024;1,5;2;u\na;14.01.2024 10:30;2,5;;u\nb;Jan 3 2024;3;4;v\n".into()),
        ("a.csv", b",0,1,2\n0,0.5,1.5,NaN\n1,2.5,3.5,4.5\n2,1e3,2,3\n3,4,5,6\n".into()),
        ("a.csv", b"year,month,x\n2001,1,0.5\n2001,2,0.7\n".into()),
        ("a.txt", b" 1.0e+00  0.5  1.5\n 2.0e+00  2.5  3.5\n".into()),
        ("a.ts", b"@dimensions 2\n@classLabel true a\n@data\n(0,1),(2,?):(1,3),(2,4):a\n1,2:3,4:a\n".into()),
        ("a.npy", npy("<f4", true, "(2, 3, 1)", [60; 24])),
        #[cfg(feature = "npz")]
        ("a.npz", include_bytes!("two_paths.npz").into()),
        #[cfg(feature = "xlsx")]
        ("a.xlsx", include_bytes!("two_paths.xlsx").into()),
        #[cfg(feature = "parquet")]
        ("a.parquet", include_bytes!("two_paths.parquet").into()),
    ]
}

#[test]
fn the_binary_formats_hold_the_same_paths() {
    for (name, bytes) in &originals()[6..] {
        let dataset = open(name, bytes, &ReadOptions::default()).unwrap();
        assert_eq!(
            (crate::paths(&dataset), dataset.classes()),
            (vec![vec![1.5, 2.0], vec![3.0, -4.0]], vec![("1", 1), ("2", 1)]),
            "{name}"
        );
        assert!(
            *name == "a.npz"
                || dataset.paths.times() == Some(&[19_723.0, 19_724.5, 19_723.0, 19_724.5]),
            "{name}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 6000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_mutated_file_is_read_or_refused(
        original: Index,
        edits in prop::collection::vec((any::<Index>(), 0usize..12, 0usize..3, prop_oneof![any::<u8>(), prop::sample::select(b"\n\n,,;: \"-.()019e?".as_slice())]), 1..5),
        layout in prop::option::of(prop::sample::select([Layout::Rows, Layout::Columns, Layout::Long, Layout::Series].as_slice())),
        header: Option<bool>,
    ) {
        let (name, mut bytes) = original.get(&originals()).clone();
        for (place, removed, inserted, byte) in edits {
            let start = place.index(bytes.len() + 1);
            let removed = if removed > 8 { inserted } else { removed };
            bytes.splice(start..bytes.len().min(start + removed), vec![byte; inserted]);
        }
        match open(name, &bytes, &ReadOptions { layout, header, ..ReadOptions::default() }) {
            Ok(dataset) => prop_assert!(dataset.labels.is_none_or(|labels| labels.len() == dataset.paths.len())),
            Err(error) => prop_assert!(error.file.ends_with(name)),
        }
    }
}
