use crate::paths;
use sigmoments_io::{Dataset, Error, ReadOptions, read, read_array, write_atomically, write_paths};
use sigmoments_path::Batch;

const CORNER: [f64; 6] = [0., 0., 1., 0., 1., 1.];

pub fn npy(descr: &str, fortran: bool, shape: &str, data: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let header = format!(
        "{{'descr': '{descr}', 'fortran_order': {}, 'shape': {shape}, }}\n",
        if fortran { "True" } else { "False" }
    );
    [
        &b"\x93NUMPY\x01\x00"[..],
        &(header.len() as u16).to_le_bytes(),
        header.as_bytes(),
        &data.into_iter().collect::<Vec<u8>>(),
    ]
    .concat()
}

pub fn open(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Dataset, Error> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    read(folder.path().join(name), options)
}

#[test]
fn every_type_and_order_gives_the_same_path() {
    let values = CORNER.map(|x| -x).into_iter();
    let files = [
        npy("<i4", false, "(1, 3, 2)", values.clone().flat_map(|x| (x as i32).to_le_bytes())),
        npy(">i8", false, "(1, 3, 2)", values.clone().flat_map(|x| (x as i64).to_be_bytes())),
        npy("<f4", false, "(1, 3, 2)", values.clone().flat_map(|x| (x as f32).to_le_bytes())),
        npy(
            "<f2",
            false,
            "(1, 3, 2)",
            values.clone().flat_map(|x| [0, if x < 0.0 { 0xbc } else { 0 }]),
        ),
        npy(">f8", false, "(1, 3, 2)", values.clone().flat_map(f64::to_be_bytes)),
        npy(
            "<f8",
            true,
            "(1, 3, 2)",
            [0., -1., -1., 0., 0., -1.].into_iter().flat_map(f64::to_le_bytes),
        ),
    ];
    for file in files {
        assert_eq!(
            paths(&open("a.npy", &file, &ReadOptions::default()).unwrap()),
            [values.clone().collect::<Vec<_>>()]
        );
    }
}

#[test]
fn bad_arrays_name_their_type_shape_or_size() {
    let message =
        |file: Vec<u8>| open("a.npy", &file, &ReadOptions::default()).unwrap_err().to_string();
    assert!(message(npy("|O", false, "(2,)", [])).contains("objects"));
    assert!(message(npy("<f8", false, "(1, 1, 1, 1)", [0; 8])).contains("[1, 1, 1, 1]"));
    assert!(message(npy("<f8", false, "(1000000, 1000000)", [0; 8])).contains("7.3 TiB"));
    assert!(message(npy("<f8", false, "(30000, 30000)", [0; 8])).contains("ends before"));
    assert!(
        message(npy("<f8", false, "(4294967296, 4294967296, 4294967296)", [0; 8]))
            .contains("a.npy")
    );
}

#[test]
fn the_axes_are_reported_and_can_be_switched() {
    let by_channel = vec![0., 1., 1., 0., 0., 1.];
    assert!(
        read_array(by_channel.clone(), &[1, 2, 3], &ReadOptions::default()).unwrap().notes[0]
            .contains("(path, time, channel)")
    );
    let options = ReadOptions { axes: Some("path,channel,time".into()), ..ReadOptions::default() };
    assert_eq!(paths(&read_array(by_channel, &[1, 2, 3], &options).unwrap()), [CORNER]);
}

#[test]
fn missing_values_are_padding_gaps_or_interpolated() {
    let nan = f64::NAN;
    let padded = read_array(vec![0., 1., nan, nan], &[1, 4], &ReadOptions::default()).unwrap();
    assert_eq!((paths(&padded), padded.paths.times()), (vec![vec![0., 1.]], None));
    let gap = read_array(vec![5., 6., 7., 0., nan, 2.], &[2, 3], &ReadOptions::default()).unwrap();
    assert_eq!(
        (gap.paths.values(), gap.paths.times()),
        (&[5., 6., 7., 0., 2.][..], Some(&[0., 1., 2., 0., 2.][..]))
    );
    assert!(gap.notes.contains(&"1 missing point skipped".into()));
    let partial =
        read_array(vec![0., 0., nan, nan, 5., nan, 7., 3.], &[1, 4, 2], &ReadOptions::default())
            .unwrap();
    assert_eq!(paths(&partial), [[0., 0., 5., 2., 7., 3.]]);
}

#[test]
fn what_is_written_reads_back() {
    let folder = tempfile::tempdir().unwrap();
    let batch = Batch::from_paths(2, [vec![0.1, -2e-30, 3e40, 1.234], CORNER.to_vec()]).unwrap();
    for name in ["a.npy", "a.csv", "a.tsv"] {
        write_paths(&folder.path().join(name), &batch).unwrap();
        assert_eq!(
            read(folder.path().join(name), &ReadOptions::default()).unwrap().paths.without_times(),
            batch
        );
    }
}

#[test]
fn a_failed_write_leaves_the_old_file_alone() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("kept.csv");
    std::fs::write(&file, "old").unwrap();
    assert!(
        write_atomically(&file, |out| out
            .write_all(&[0; 100_000])
            .and(Err(std::io::Error::other("full"))))
        .is_err()
    );
    assert_eq!(
        (
            std::fs::read_to_string(&file).unwrap().as_str(),
            folder.path().read_dir().unwrap().count()
        ),
        ("old", 1)
    );
}

#[test]
fn a_folder_has_a_path_per_file() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("a.csv", "t,x,y\n0,1.5,2\n1,3,4\n"),
        ("b.csv", "Y;X;t\n6;5,5;0\n"),
        ("README.md", "notes"),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    assert_eq!(
        paths(&read(folder.path(), &ReadOptions::default()).unwrap()),
        [vec![1.5, 2., 3., 4.], vec![5.5, 6.]]
    );
}

#[test]
#[cfg(unix)]
fn a_replaced_file_keeps_its_permissions() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("private.csv");
    std::fs::write(&file, "old").unwrap();
    std::fs::set_permissions(&file, PermissionsExt::from_mode(0o600)).unwrap();
    write_atomically(&file, |out| out.write_all(b"new")).unwrap();
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
#[cfg(target_os = "linux")]
fn a_process_that_is_killed_while_it_writes_would_leave_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let outcome = write_atomically(&folder.path().join("out.csv"), |out| {
        out.write_all(&[0; 100_000])?;
        assert_eq!(folder.path().read_dir()?.count(), 0);
        Ok(())
    });
    outcome.unwrap();
}
