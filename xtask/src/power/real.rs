//! Classes of the UCR and UEA archives, as sktime ships them.

use crate::results::{Setup, Table, repeat, share};
use anyhow::Result;
use serde_json::json;
use sigmoments::kernel::KernelSettings;
use sigmoments::{Batch, Run, Settings, Test};

pub fn study(setup: &Setup) -> Result<Table> {
    let folder = crate::python::archive_folder()?;
    let repeats = setup.repeats(super::REPEATS);
    let gaussian = Some(KernelSettings::default());
    // With one class on both sides, these are random halvings of it.
    let cases = [
        ("ItalyPowerDemand", "TEST", ["1", "2"], 10, None),
        ("GunPoint", "TEST", ["1", "2"], 5, None),
        ("ArrowHead", "TRAIN", ["0", "1"], 5, None),
        ("OSULeaf", "TEST", ["5", "6"], 5, None),
        ("BasicMotions", "TRAIN", ["Walking", "Badminton"], 4, None),
        ("JapaneseVowels", "TRAIN", ["2", "8"], 5, None),
        ("GunPoint", "TEST", ["1", "1"], 5, None),
        ("BasicMotions", "TRAIN", ["Walking", "Walking"], 5, gaussian.clone()),
        ("JapaneseVowels", "TRAIN", ["1", "1"], 15, gaussian),
    ];
    let mut rows = Vec::new();
    for (name, part, classes, paths, kernel) in cases {
        let dataset = sigmoments_io::read(
            folder.join(format!("{name}/{name}_{part}.ts")),
            &Default::default(),
        )?;
        let [x, y] = [dataset.class(classes[0])?.paths, dataset.class(classes[1])?.paths];
        let rejected = repeat(repeats, |seeds| {
            // One seed shuffles both, so the two draws from a single class do not overlap.
            let draw = |class: &Batch, first: usize| {
                let order = rand::seq::index::sample(
                    &mut sigmoments::run::stream(seeds.x, "subsample", 0),
                    class.len(),
                    2 * paths,
                );
                class.select(&order.into_vec()[first..first + paths])
            };
            let test = Test::new(Settings {
                seed: seeds.test,
                kernel: kernel.clone(),
                ..Settings::default()
            });
            Ok(test.run(&draw(&x, 0)?, &draw(&y, paths)?, Run::default())?.verdict.reject)
        })?;
        let test = if kernel.is_some() { "Gaussian signature kernel" } else { "default" };
        rows.push(json!([
            name,
            classes.join(" and "),
            paths,
            test,
            share(&rejected, |&rejected| rejected)
        ]));
    }
    Ok(Table {
        title: "Real classes".into(),
        method: format!(
            "Rejections at the 5% level in {repeats} random subsamples. The data is from the UCR archive (Dau, Keogh and others) and the UEA archive (Bagnall and others; JapaneseVowels by Kudo, Toyama and Shimbo), as shipped in sktime."
        ),
        columns: &["Data", "Classes", "Paths a side", "Test", "Rejections"],
        rows,
    })
}
