//! Each exact design against brute force. The whole test is run on every way to hand out the labels,
//! and its p-value must be the share of those runs whose statistic is at least the first's.

use sigmoments::mmd::Verdict;
use sigmoments::path::{Attribute, Records};
use sigmoments::process::{Brownian, Simulator};
use sigmoments::{Batch, Covariate, Run, Settings, Test, compare, compare_groups, dependence};

fn walks(paths: usize) -> Batch {
    Brownian::default().simulate(paths, 8, 5, Run::default()).unwrap()
}

/// Every distinct order of `labels` that moves none out of its stratum, the given one first.
fn relabellings(labels: &[usize], strata: &[usize]) -> Vec<Vec<usize>> {
    let mut found = vec![labels.to_vec()];
    let mut next = 0;
    while let Some(known) = found.get(next).cloned() {
        for (a, b) in (0..labels.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
            let mut swapped = known.clone();
            swapped.swap(a, b);
            if strata[a] == strata[b] && !found.contains(&swapped) {
                found.push(swapped);
            }
        }
        next += 1;
    }
    found
}

#[track_caller]
fn check(labels: &[usize], strata: &[usize], ways: usize, test: impl Fn(&[usize]) -> Verdict) {
    let verdicts: Vec<Verdict> = relabellings(labels, strata).iter().map(|own| test(own)).collect();
    assert_eq!(verdicts.len(), ways);
    for own in &verdicts {
        let at_least = verdicts.iter().filter(|other| other.statistic >= own.statistic - 1e-7);
        assert_eq!((own.enumerated, own.splits), (true, ways));
        assert_eq!(own.p_value, at_least.count() as f64 / ways as f64);
    }
    assert!(verdicts.iter().any(|own| own.p_value < 0.2));
}

/// The paths whose unit has this label, as a class of the table `whole`.
fn class(whole: &Batch, unit_of: &[usize], labels: &[usize], label: usize) -> Batch {
    let members: Vec<usize> =
        (0..whole.len()).filter(|&path| labels[unit_of[path]] == label).collect();
    whole.select(&members).unwrap().taken_from(whole, 0).unwrap()
}

fn words(numbers: &[usize]) -> Vec<String> {
    numbers.iter().map(usize::to_string).collect()
}

fn cohort(subjects: &[usize], sites: &[usize]) -> Batch {
    let attributes = vec![Attribute { name: "site".into(), values: words(sites) }];
    let records = Records { subjects: Some(words(subjects)), attributes, ..Records::default() };
    walks(subjects.len()).with_records(records).unwrap()
}

fn by_site() -> Test<'static> {
    Test::new(Settings { strata: vec!["site".into()], ..Settings::default() })
}

#[test]
fn pairs() {
    let whole = walks(10);
    let units: Vec<usize> = (0..10).collect();
    check(&[0, 1].repeat(5), &[0, 0, 1, 1, 2, 2, 3, 3, 4, 4], 32, |labels| {
        let [x, y] = [0, 1].map(|label| class(&whole, &units, labels, label));
        let test = Test::new(Settings { paired: true, ..Settings::default() });
        test.run(&x, &y, Run::default()).unwrap().verdict
    });
}

#[test]
fn subjects_with_unequal_trials() {
    let subjects = [0, 1, 2, 3, 4, 5, 6, 0, 0, 3, 5, 6];
    let whole = cohort(&subjects, &[0; 12]);
    check(&[0, 0, 0, 1, 1, 1, 1], &[0; 7], 35, |labels| {
        let [x, y] = [0, 1].map(|label| class(&whole, &subjects, labels, label));
        compare(&x, &y).unwrap().verdict
    });
}

#[test]
fn subjects_in_both_classes_beside_subjects_in_one() {
    let units = [0, 0, 1, 1, 2, 2, 3, 3, 4, 5, 6, 7];
    let whole = cohort(&[0, 0, 0, 0, 1, 1, 1, 1, 2, 3, 4, 5], &[0; 12]);
    check(&[0, 1].repeat(4), &[0, 0, 1, 1, 2, 2, 2, 2], 24, |labels| {
        let [x, y] = [0, 1].map(|label| class(&whole, &units, labels, label));
        compare(&x, &y).unwrap().verdict
    });
}

#[test]
fn subjects_within_strata() {
    let subjects = [0, 1, 2, 3, 4, 5, 6].repeat(2);
    let sites = [0, 0, 0, 1, 1, 1, 1];
    let whole = cohort(&subjects, &sites.repeat(2));
    check(&[0, 0, 1, 0, 0, 1, 1], &sites, 18, |labels| {
        let [x, y] = [0, 1].map(|label| class(&whole, &subjects, labels, label));
        by_site().run(&x, &y, Run::default()).unwrap().verdict
    });
}

#[test]
fn groups() {
    let whole = walks(6);
    check(&[0, 0, 1, 1, 2, 2], &[0; 6], 90, |labels| {
        let [a, b, c] = [0, 1, 2].map(|label| class(&whole, &[0, 1, 2, 3, 4, 5], labels, label));
        compare_groups(&[("a", &a), ("b", &b), ("c", &c)]).unwrap().verdict
    });
}

#[test]
fn a_covariate() {
    let whole = walks(5);
    check(&[0, 1, 2, 3, 4], &[0; 5], 120, |labels| {
        let values: Vec<f64> = labels.iter().map(|&own| own as f64).collect();
        dependence(&whole, Covariate::Numbers { name: "age", values: &values }).unwrap().verdict
    });
}

#[test]
fn a_covariate_of_subjects_within_strata() {
    let subjects = [0, 1, 2, 3, 4, 5].repeat(2);
    let sites = [0, 0, 0, 1, 1, 1];
    let whole = cohort(&subjects, &sites.repeat(2));
    check(&[0, 2, 4, 1, 3, 5], &sites, 36, |labels| {
        let values: Vec<f64> = subjects.iter().map(|&own| labels[own] as f64).collect();
        let age = Covariate::Numbers { name: "age", values: &values };
        by_site().dependence(&whole, age, Run::default()).unwrap().verdict
    });
}
