//! The command, as a user runs it.

use serde_json::Value;
use std::process::{Command, Output};
use tempfile::TempDir;

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for name in ["calm.csv", "stormy.csv"] {
            std::fs::copy(
                format!("{}/samples/{name}", env!("CARGO_MANIFEST_DIR")),
                folder.0.path().join(name),
            )
            .unwrap();
        }
        folder.write("corner.csv", "id,t,a,b\n1,0,0,0\n1,1,1,0\n1,2,1,1\n");
        folder
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn run(&self, line: &str) -> Output {
        Command::new(env!("CARGO_BIN_EXE_sigmoments"))
            .args(line.split(' '))
            .current_dir(self.0.path())
            .output()
            .unwrap()
    }

    #[track_caller]
    fn succeed(&self, line: &str) -> String {
        let output = self.run(line);
        assert_eq!(output.status.code(), Some(0), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.succeed(&format!("{line} --json"))).unwrap()
    }
}

#[test]
fn the_samples_differ_and_the_status_can_say_so() {
    let folder = Folder::new();
    assert!(folder.succeed("test calm.csv stormy.csv").starts_with("The samples differ"));
    assert_eq!(folder.run("test calm.csv stormy.csv --fail-on-reject").status.code(), Some(1));
    assert!(
        folder
            .succeed("test calm.csv calm.csv --fail-on-reject")
            .starts_with("No difference was detected")
    );
}

#[test]
fn the_json_is_the_librarys_result() {
    let folder = Folder::new();
    let result = folder.json("test calm.csv stormy.csv --seed 7 --permutations 199");
    let [x, y] = ["calm.csv", "stormy.csv"].map(|name| {
        sigmoments_io::read(folder.0.path().join(name), &Default::default()).unwrap().paths
    });
    let settings = sigmoments::Settings { seed: 7, permutations: 199, ..Default::default() };
    let expected = sigmoments::Test::new(settings).run(&x, &y, Default::default()).unwrap().verdict;
    assert_eq!(
        (&result["p_value"], &result["statistic"]),
        (&expected.p_value.into(), &expected.statistic.into())
    );
    assert_eq!(
        (&result["seed"], &result["x"]["paths"]),
        (&7.into(), &folder.json("inspect calm.csv")["paths"])
    );
}

#[test]
fn every_kernel_runs_a_test() {
    let folder = Folder::new();
    for kernel in [
        "signature --order 1 --lags 2",
        "untruncated --tolerance 1e-3",
        "branched",
        "low-rank --basepoint",
        "flat",
    ] {
        assert_eq!(
            folder.json(&format!("test calm.csv stormy.csv --kernel {kernel}"))["method"],
            "single-kernel"
        );
    }
}

#[test]
fn signatures_and_gram_matrices_are_written() {
    let folder = Folder::new();
    let cases = [
        ("signature corner.csv --depth 2", "1.0,1.0,1.0,0.5,1.0,0.0,0.5\n"),
        ("signature corner.csv --depth 2 --order 1", "1.0,1.0,1.0,0.0,1.0,0.0,0.0\n"),
        ("signature corner.csv --depth 2 --log", "1.0,1.0,0.5\n"),
        ("signature corner.csv --depth 2 --branched --ito", "1.0,1.0,1.0,0.0,1.0,0.0,0.0\n"),
        ("signature corner.csv --depth 1 --sliding 1", "1.0,1.0,0.0\n1.0,0.0,1.0\n"),
        ("gram corner.csv --kernel signature --state linear --depth 2 --no-normalize", "4.5\n"),
    ];
    for (line, expected) in cases {
        folder.succeed(&format!("{line} --output out.csv"));
        assert_eq!(folder.text("out.csv"), expected, "{line}");
    }
}

#[test]
fn a_history_is_windowed_against_a_generator_or_itself() {
    let folder = Folder::new();
    folder
        .succeed("simulate garch --paths 1 --steps 1000 --seed 1 --start 100 --output history.csv");
    folder.succeed("simulate gbm --paths 80 --steps 20 --seed 2 --volatility 0.03 --horizon 20 --output model.npy");
    let result =
        folder.json("test history.csv model.npy --columns value --window 20 --rebase divide");
    assert_eq!(
        [&result["x"]["paths"], &result["y"]["paths"], &result["x"]["max_length"]],
        [50, 80, 21]
    );
    assert_eq!(result["findings"][0]["name"], "volatility of value");
    assert_eq!(
        folder.json("test history.csv --split 400 --window 20 --rebase divide")["y"]["paths"],
        30
    );
}

#[test]
fn the_report_keeps_the_users_text_as_text() {
    let folder = Folder::new();
    for name in ["calm.csv", "stormy.csv"] {
        folder.write(name, &folder.text(name).replace("value", "<script>&"));
    }
    folder.succeed("test calm.csv stormy.csv --report report.html");
    let page = folder.text("report.html");
    assert!(
        page.contains("&lt;script&gt;&amp;")
            && !page.contains("<script")
            && page.matches("<svg").count() >= 4
    );
}

#[test]
fn errors_name_the_remedy_and_leave_no_output() {
    let folder = Folder::new();
    let cases = [
        ("test calm.csv", "--classes"),
        ("test corner.csv corner.csv", "--window"),
        ("test calm.csv missing.csv", "missing.csv"),
        ("test calm.csv stormy.csv --alpha 5", "below 1"),
        ("test calm.csv stormy.csv --gamma -1", "positive"),
        ("signature corner.csv --depth 3 --order 2 --log --output out.npy", "--order"),
        ("signature corner.csv --depth 12 --lags 9 --output out.npy", "PiB"),
        ("signature corner.csv --depth 2 --output corner.csv", "input file"),
        ("inspect calm.csv --columns Nonsense", "Nonsense"),
        ("test calm.csv stormy.csv --columns Nonsense", "Nonsense"),
        ("test calm.csv stormy.csv --gamma 1 --bandwidth pooled", "--bandwidth or --gamma"),
        (
            "gram calm.csv --kernel branched --tolerance 0.1 --refinement 2 -o out.npy",
            "--tolerance or --refinement",
        ),
        ("test missing.csv missing.csv --alpha 5", "below 1"),
        ("signature calm.csv --depth 2 --lags 1000000 --output out.npy", "channels"),
        ("signature . --depth 2 --output calm.csv", "input folder"),
        ("simulate fbm --paths 2 --steps 2 --rate 1 --output out.npy", "hurst"),
    ];
    for (line, remedy) in cases {
        let output = folder.run(line);
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(2) && output.stdout.is_empty() && message.contains(remedy),
            "{line}: {message}"
        );
    }
    assert_eq!(folder.0.path().read_dir().unwrap().count(), 3);
}

#[test]
fn a_simulators_column_stands_in_for_the_one_that_the_other_file_has() {
    let folder = Folder::new();
    folder.write("real.csv", &folder.text("stormy.csv").replace("value", "Close"));
    assert_eq!(folder.json("test calm.csv real.csv --columns Close")["channel_names"][0], "Close");
}
