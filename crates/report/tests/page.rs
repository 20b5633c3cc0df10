//! The page, on results that have little or too much to draw.

use sigmoments::process::{Brownian, Simulator};
use sigmoments::{Batch, Run, Test};
use sigmoments_report::page;

fn brownian(volatility: f64, channels: usize, seed: u64) -> Batch {
    Brownian { volatility, channels, ..Brownian::default() }
        .simulate(20, 20, seed, Run::default())
        .unwrap()
}

#[test]
fn the_page_shows_the_result_and_keeps_the_users_text_as_text() {
    let test = Test::default().with_channel_names(Some(vec!["<img src=x>".into()]));
    let comparison = test.run(&brownian(1.0, 1, 1), &brownian(3.0, 1, 2), Run::default()).unwrap();
    let html = page(&comparison, &["<b>a & b</b>.csv".into()]);
    assert!(html.contains(&comparison.headline()));
    assert!(
        html.contains("volatility of &lt;img src=x&gt;") && html.contains("&lt;b&gt;a &amp; b")
    );
    assert!(!html.contains("<img") && !html.contains("<b>"));
    // One for each finding, two for the channel, and one for the permutations.
    assert_eq!(html.matches("<svg").count(), comparison.findings.len() + 3);
}

#[test]
fn degenerate_and_extreme_samples_are_drawn() {
    let points = |value: f64| Batch::from_paths(1, [[value]; 6]).unwrap();
    let samples = [
        (points(1.0), points(1.0)),
        (points(-1e300), points(1e300)),
        (brownian(1e-150, 1, 1), brownian(3e-150, 1, 2)),
    ];
    for (x, y) in samples {
        let html = page(&sigmoments::compare(&x, &y).unwrap(), &[]);
        assert!(html.contains("<svg") && !html.contains("NaN") && html.ends_with("</html>"));
    }
}

#[test]
fn many_channels_are_counted_and_not_all_drawn() {
    let html =
        page(&sigmoments::compare(&brownian(1.0, 30, 1), &brownian(1.0, 30, 2)).unwrap(), &[]);
    assert!(html.contains("18 more channels are not drawn"));
}
