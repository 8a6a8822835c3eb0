//! Reports on made-up runs, whose right answers are known.

use serde_json::json;

use super::*;
use crate::experiment::{Config, Metrics, RunFolder};

/// A run that climbs in a straight line from 0 to `score` over 100,000 games, at 0.1 s for each hidden unit.
fn run(hidden: usize, seed: u64, score: f64, state: &str) -> StoredRun {
    let mut config = Config::default();
    config.network.hidden = vec![hidden];
    let seconds = hidden as f64 / 10.0;
    let status = json!({
        "format": 1, "stage": "final", "state": state, "games": 100_000, "plies": 0, "train_seconds": seconds,
        "cpu_seconds": seconds, "error": (state == "diverged").then_some("it diverged"), "provenance": [],
    });
    let row = |share: f64| [100_000.0, seconds, score].map(|end| Some(share * end)).to_vec();
    let metrics = Metrics {
        columns: ["games", "cpu_seconds", "win_rate/pubeval"].map(String::from).into(),
        rows: [0.0, 0.5, 1.0].map(row).into(),
    };
    let (folder, status) = (RunFolder::new(PathBuf::new()), serde_json::from_value(status).unwrap());
    StoredRun { folder, experiment: "trial".into(), config, seed, status, metrics }
}

fn finished(hidden: usize, scores: &[f64]) -> Vec<StoredRun> {
    (1..).zip(scores).map(|(seed, &score)| run(hidden, seed, score, "finished")).collect()
}

fn report(groups: &[Vec<StoredRun>]) -> Report {
    Report::from_runs(groups.concat(), Vec::new(), &ReportOptions::default()).unwrap()
}

#[test]
fn a_clear_gap_is_called_with_its_welch_interval() {
    // Each mean has a standard error of 0.01 / √3, and t is 2.776 at four degrees of freedom.
    let text = report(&[finished(80, &[0.50, 0.51, 0.52]), finished(160, &[0.60, 0.61, 0.62])]).text();
    assert!(
        text.contains("hidden=160   hidden=80   +10.00%   +7.73% to +12.27%")
            && text.contains("A is stronger"),
        "{text}"
    );
    assert!(text.contains("0 failed"), "{text}");
}

#[test]
fn a_gap_within_the_noise_is_inconclusive_and_says_how_many_seeds_it_needs() {
    let text = report(&[finished(80, &[0.5, 0.625, 0.75]), finished(81, &[0.5625, 0.6875, 0.8125])]).text();
    assert!(text.contains("inconclusive: needs about 65 seeds each") && !text.contains("stronger"), "{text}");
}

#[test]
fn a_shares_interval_is_shown_within_0_and_100_percent() {
    let text = report(&[finished(80, &[0.2, 0.9])]).text();
    assert!(text.contains(" 0.00% to 100.00%"), "{text}");
}

#[test]
fn one_seed_gives_no_interval() {
    let report = report(&[finished(80, &[0.1]), finished(160, &[0.9])]);
    assert!(
        report.text().contains("inconclusive") && !report.text().contains("interval"),
        "{}",
        report.text()
    );
    assert!(report.json()["comparisons"][0]["test"].is_null());
}

#[test]
fn holms_correction_can_undo_a_lone_verdict() {
    let pair = [finished(80, &[0.50, 0.51, 0.52]), finished(81, &[0.525, 0.535, 0.545])];
    assert!(report(&pair).comparisons[0].test.unwrap().conclusive);
    let family = report(&[&pair[..], &[finished(82, &[0.51, 0.52, 0.53])]].concat());
    let test =
        family.comparisons.iter().find(|comparison| comparison.groups == [1, 0]).unwrap().test.unwrap();
    assert!(!test.conclusive && test.ci95.0 > 0.0 && test.holm_ci95.0 < 0.0, "{test:?}");
    assert!((test.holm_p_value - 3.0 * test.p_value).abs() < 1e-12);
}

#[test]
fn the_ranking_can_differ_at_equal_time() {
    let json = report(&[finished(80, &[0.50, 0.51, 0.52]), finished(160, &[0.60, 0.61, 0.62])]).json();
    let at_equal_time = &json["equal_time"]["comparisons"][0];
    assert_eq!(
        (&json["comparisons"][0]["a"], &at_equal_time["a"]),
        (&json!("hidden=160"), &json!("hidden=80"))
    );
    assert!((at_equal_time["difference"].as_f64().unwrap() - (0.51 - 0.305)).abs() < 1e-9);
}

#[test]
fn the_cost_of_a_strength_is_the_median_first_crossing() {
    let options = ReportOptions { target: Some(0.4), metric: None };
    let report = Report::from_runs(finished(80, &[0.8, 0.5, 0.3]), Vec::new(), &options).unwrap();
    assert_eq!(report.cost_of_strength().unwrap().rows, [["trial", "2 of 3", "80,000", "6.4 s"]]);
}

#[test]
fn failed_unfinished_and_repeated_runs_do_not_count_as_seeds() {
    let others = vec![run(80, 3, 0.0, "diverged"), run(80, 4, 0.2, "unfinished")];
    let report = report(&[finished(80, &[0.5, 0.7]), finished(80, &[0.5, 0.7]), others]);
    let text = report.text();
    assert!(
        text.contains("2 finished, 1 unfinished, 1 failed") && text.contains("seed 3: it diverged"),
        "{text}"
    );
    assert_eq!(report.json()["configurations"][0]["mean"], 0.6);
}

#[test]
fn users_text_stays_text_in_every_file() {
    let mut runs = finished(80, &[0.5, 0.6]);
    runs.iter_mut().for_each(|run| run.experiment = "=1+1 <b>&é".into());
    let folder = tempfile::tempdir().unwrap();
    report(&[runs]).save(folder.path()).unwrap();
    let read = |name: &str| std::fs::read_to_string(folder.path().join(name)).unwrap();
    for markup in [read("report.html"), read("strength-by-games.svg")] {
        assert!(markup.contains("=1+1 &lt;b&gt;&amp;é") && !markup.contains("<b>"));
    }
    assert!(read("summary.csv").contains("\n'=1+1 <b>&é,"));
    assert!(!read("report.html").contains("src=") && !read("report.html").contains("href="));
}

#[test]
fn a_grid_of_lambda_and_step_size_gets_a_heat_map() {
    let cell = |(lambda, alpha): (f64, f64)| {
        let mut runs = finished(80, &[lambda / 2.0 + alpha]);
        (runs[0].config.learner.lambda, runs[0].config.learner.alpha) = (lambda, alpha);
        runs
    };
    let report = report(&[(0.0, 0.1), (0.0, 0.2), (0.7, 0.1), (0.7, 0.2)].map(cell));
    let map =
        plots::figures(&report).into_iter().find(|figure| figure.file_stem == Some("heat-map")).unwrap();
    assert!(
        ["10.00%", "20.00%", "45.00%", "55.00%", "Step size"]
            .iter()
            .all(|text| map.svg().unwrap().contains(text))
    );
}
