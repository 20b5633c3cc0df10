//! What a batch knows of its dates and of its values' precision.

use sigmoments_path::{Batch, Cadence, Instant, Precision};

fn cadence(instants: impl Iterator<Item = Instant>) -> Option<Cadence> {
    let instants: Vec<Instant> = instants.collect();
    let batch = Batch::from_paths(1, [vec![0.0; instants.len()]]).unwrap();
    batch.with_instants(instants).unwrap().cadence()
}

/// The days after Monday, 6 January 2031.
fn day(days: i64) -> Instant {
    Instant::from_date(2031, 1, 6).unwrap().later_by((days * Instant::DAY).into())
}

#[test]
fn rhythms_are_recognized_and_irregular_dates_have_none() {
    let month = |month: i64| Instant::from_date(2031 + month / 12, month % 12 + 1, 1).unwrap();
    let month_ends = (0..30).map(|own| month(own).later_by((-Instant::DAY).into()));
    assert_eq!(cadence(month_ends), Some(Cadence::Months(1)));
    assert_eq!(cadence((0..30).step_by(3).map(month)), Some(Cadence::Months(3)));

    let weekdays = (0..200).filter(|own| own % 7 < 5);
    assert_eq!(cadence(weekdays.clone().map(day)), Some(Cadence::Weekdays));
    let open = weekdays.filter(|own| ![14, 95, 98].contains(own));
    assert_eq!(cadence(open.map(day)), Some(Cadence::TradingDays));
    assert_eq!(cadence((0..200).step_by(7).map(day)), Some(Cadence::Days(7)));

    let ticks = |ticks: [i128; 4]| cadence(ticks.into_iter().map(|tick| day(0).later_by(tick)));
    assert_eq!(ticks([0, 100, 200, 400]), Some(Cadence::Fixed(100)));
    assert_eq!(ticks([0, 100, 230, 400]), None);
}

#[test]
fn precision_is_the_coarsest_that_holds_every_value() {
    let values: Vec<f64> = (1..200).map(|own| f64::from(own).powf(1.7).sqrt() / 7.0).collect();
    let stored = |store: fn(f64) -> f64| {
        Precision::of(&values.iter().map(|&value| store(value)).collect::<Vec<_>>())
    };
    assert_eq!(stored(|value| value), Precision::Double);
    assert_eq!(stored(|value| f64::from(value as f32)), Precision::Single);
    assert_eq!(stored(f64::round), Precision::Decimals(0));
    assert_eq!(stored(|value| format!("{value:.3}").parse().unwrap()), Precision::Decimals(3));
    assert_eq!(stored(|value| format!("{value:.5e}").parse().unwrap()), Precision::Digits(6));
}
