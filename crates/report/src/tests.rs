//! Reports on made-up runs, whose right answers are known.

mod caveats;
mod figures;

use std::fs;
use std::path::Path;

use serde_json::json;
use tdlab_experiment::{Config, Metrics, RunFolder, Stage, State, StoredRun};
use tempfile::TempDir;

use crate::figures::figure::Layout;
use crate::runs::evidence::Evidence;
use crate::{Report, ReportOptions};

/// A run that climbs in a straight line from 0 to `score` over 100,000 games, at 0.1 s for each
/// hidden unit.
fn run(hidden: usize, seed: u64, score: f64, state: &str) -> StoredRun {
    let mut config = Config::default();
    config.network.hidden = vec![hidden];
    let seconds = hidden as f64 / 10.0;
    let opponent = json!({ "name": "pubeval", "games": 1, "final_games": 1, "final_at": [] });
    let status = json!({
        "format": 1, "stage": "final", "state": state, "games": 100_000, "plies": 0,
        "train_seconds": seconds, "cpu_seconds": seconds, "provenance": [],
        "error": (state == "diverged").then_some("it diverged"),
        "measures": { "look_ahead": 0, "opponents": [opponent] },
    });
    let row = |share: f64| Vec::from([100_000.0, seconds, score].map(|end| Some(share * end)));
    let columns = ["games", "cpu_seconds", "win_rate/pubeval"];
    let metrics = Metrics {
        columns: columns.map(String::from).into(),
        rows: [0.0, 0.5, 1.0].map(row).into(),
    };
    let folder = RunFolder::of_seed(Path::new(""), seed);
    let status = serde_json::from_value(status).unwrap();
    StoredRun {
        folder,
        experiment: "trial".into(),
        config,
        seed,
        status,
        metrics,
        code: None,
    }
}

fn finished(hidden: usize, scores: &[f64]) -> Vec<StoredRun> {
    let finished = |(seed, &score)| run(hidden, seed, score, "finished");
    (1..).zip(scores).map(finished).collect()
}

/// Three seeds around a mean.
fn around(mean: f64, hidden: usize, lambda: f64) -> Vec<StoredRun> {
    let runs = finished(hidden, &[mean - 0.01, mean, mean + 0.01]);
    changed(runs, |run| run.config.learner.lambda = lambda)
}

fn with_rates(lambda: f64, alpha: f64, scores: &[f64]) -> Vec<StoredRun> {
    changed(finished(80, scores), |run| {
        run.config.learner.lambda = lambda;
        run.config.learner.alpha = alpha;
    })
}

fn judged(evidence: Evidence, options: &ReportOptions) -> Report {
    let criterion = evidence.criterion(options.metric.as_deref()).unwrap();
    Report::judge(evidence, criterion, options, &|_, _| true).unwrap()
}

fn report_with(groups: &[Vec<StoredRun>], ask: fn(&mut ReportOptions)) -> Report {
    let mut options = ReportOptions::default();
    ask(&mut options);
    let evidence = Evidence {
        claims: groups.concat(),
        ..Evidence::default()
    };
    judged(evidence, &options)
}

fn report(groups: &[Vec<StoredRun>]) -> Report {
    report_with(groups, |_| ())
}

fn saved(report: &Report) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    report.save(folder.path()).unwrap();
    folder
}

fn read(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

/// The page's text and figures, without its style and its script.
fn page(report: &Report) -> String {
    let page = report.page(&report.figures(), None).unwrap();
    page[page.find("<body>").unwrap()..page.find("<script").unwrap()].into()
}

/// The figure with this name, as its own file has it.
fn svg(report: &Report, stem: &str) -> String {
    let figures = report.figures();
    let figure = figures.iter().find(|own| own.file_stem == Some(stem));
    figure.unwrap().svg(Layout::Alone(&report.title)).unwrap()
}

fn changed(mut runs: Vec<StoredRun>, change: impl Fn(&mut StoredRun)) -> Vec<StoredRun> {
    runs.iter_mut().for_each(change);
    runs
}

fn clear_gap() -> [Vec<StoredRun>; 2] {
    [
        finished(80, &[0.50, 0.51, 0.52]),
        finished(160, &[0.60, 0.61, 0.62]),
    ]
}

#[track_caller]
fn assert_has(text: &str, wanted: &[&str]) {
    for words in wanted {
        assert!(text.contains(words), "no `{words}` in {text}");
    }
}

#[track_caller]
fn assert_lacks(text: &str, unwanted: &[&str]) {
    for words in unwanted {
        assert!(!text.contains(words), "`{words}` in {text}");
    }
}

#[track_caller]
fn assert_answers(report: &Report, opening: &str) {
    assert!(report.answer().starts_with(opening), "{}", report.answer());
}

/// The terminal, the page and the JSON must all carry it.
#[track_caller]
fn assert_warns(report: &Report, words: &str) {
    assert_has(&report.text().replace('\n', " "), &[words]);
    assert_has(&page(report), &[words]);
    assert_has(&report.json()["warnings"].to_string(), &[words]);
}

#[test]
fn a_clear_gap_is_called_with_its_welch_interval() {
    // Each mean has a standard error of 0.01 / √3, and t is 2.776 at four degrees of freedom.
    let report = report(&clear_gap());
    let answer = "hidden=160 is stronger than hidden=80 after 100,000 games each (16.0 s of CPU \
                  time against 8.0 s), by 10.00 percentage points of wins against pubeval (95% \
                  interval 7.73 to 12.27, p < 0.001, 3 seeds each).";
    let text = report.text();
    assert!(text.replace('\n', " ").starts_with(answer), "{text}");
    assert_eq!(report.json()["answer"], answer);
    assert_has(
        &text,
        &["hidden=160  hidden=80  +10.00%  +7.73% to +12.27%"],
    );
    assert_has(&text, &["A is stronger", "0 failed"]);
    assert!(report.warnings.is_empty(), "{text}");
}

#[test]
fn a_gap_within_the_noise_is_inconclusive_and_says_how_many_seeds_it_needs() {
    // A gap of half a standard deviation takes 64 seeds, and a few more since that is known from
    // three.
    let report = report(&[
        finished(80, &[0.5, 0.625, 0.75]),
        finished(81, &[0.5625, 0.6875, 0.8125]),
    ]);
    assert_has(&report.text(), &["inconclusive", "[until]"]);
    assert_lacks(&report.text(), &["stronger"]);
    assert_eq!(report.comparisons[0].seeds_needed, Some(69));
}

#[test]
fn a_shares_interval_is_shown_within_0_and_100_percent() {
    let text = report(&[finished(80, &[0.2, 0.9])]).text();
    assert!(text.contains(" 0.00% to 100.00%"), "{text}");
}

#[test]
fn one_seed_gives_no_interval() {
    let report = report(&[finished(80, &[0.1]), finished(160, &[0.9])]);
    assert_has(&report.text(), &["inconclusive"]);
    assert_lacks(&report.text(), &["interval"]);
    assert!(report.json()["comparisons"][0]["test"].is_null());
}

#[test]
fn holms_correction_can_undo_a_lone_verdict() {
    let pair = [
        finished(80, &[0.50, 0.51, 0.52]),
        finished(81, &[0.525, 0.535, 0.545]),
    ];
    assert!(report(&pair).comparisons[0].test.unwrap().conclusive);
    let family = report(&[&pair[..], &[finished(82, &[0.51, 0.52, 0.53])]].concat());
    let pair = family.comparisons.iter().find(|pair| pair.groups == [1, 0]);
    let test = pair.unwrap().test.unwrap();
    assert!(!test.conclusive, "{test:?}");
    assert!(test.ci95.0 > 0.0 && test.holm_ci95.0 < 0.0, "{test:?}");
    assert!((test.holm_p_value - 3.0 * test.p_value).abs() < 1e-12);
}

#[test]
fn the_ranking_can_differ_at_equal_time() {
    let json = report(&clear_gap()).json();
    let at_equal_time = &json["equal_time"]["comparisons"][0];
    assert_eq!(json["comparisons"][0]["a"], "hidden=160");
    assert_eq!(at_equal_time["a"], "hidden=80");
    assert!((at_equal_time["difference"].as_f64().unwrap() - (0.51 - 0.305)).abs() < 1e-9);
    assert_eq!(json["equal_time"]["cpu_seconds"], 8.0);
}

#[test]
fn equal_time_reads_no_schedule_early_and_nothing_later_than_it_says() {
    let falling =
        clear_gap().map(|runs| changed(runs, |run| run.config.learner.final_alpha = Some(0.0)));
    let unmeasured = clear_gap().map(|runs| changed(runs, |run| drop(run.metrics.rows.remove(1))));
    for (groups, reason) in [
        (falling, "before its schedule"),
        (unmeasured, "no scored checkpoints that cost the same"),
    ] {
        let json = report(&groups).json();
        assert!(json["equal_time"].is_null(), "{json}");
        assert_has(json["equal_time_withheld"].as_str().unwrap(), &[reason]);
    }
}

#[test]
fn the_cost_of_a_strength_is_that_of_the_median_first_checkpoint_to_have_it() {
    let groups = [finished(80, &[0.9, 0.8, 0.3])];
    let report = report_with(&groups, |options| options.target = Some(0.39));
    let rows = report.cost_of_strength().unwrap().rows;
    assert_eq!(rows, [["trial", "2 of 3", "50,000", "4.0 s"]]);
}

#[test]
fn a_configuration_whose_runs_all_diverged_has_no_score() {
    let wild = changed(finished(160, &[0.9, 0.9]), |run| {
        run.status.state = State::Diverged
    });
    let report = report(&[finished(80, &[0.5, 0.6]), wild.clone()]);
    assert_warns(&report, "diverged in 2 of the 2 runs of hidden=160");
    assert_lacks(&report.text(), &["90.00%"]);
    assert!(report.json()["configurations"][1]["runs"][0]["score"].is_null());
    let alone = self::report(&[wild]);
    assert_answers(&alone, "There is no answer, since every run diverged");
}

#[test]
fn runs_with_no_opponent_in_common_say_so() {
    let [narrow, wide] = clear_gap();
    let rename = |run: &mut StoredRun| run.status.measures.opponents[0].name = "random".into();
    let report = report(&[narrow, changed(wide, rename)]);
    assert_warns(&report, "no opponent in common");
    assert!(report.comparisons.is_empty());
}

#[test]
fn a_hundred_configurations_of_two_seeds_are_ranked_within_a_screen() {
    let group = |hidden| finished(hidden, &[hidden as f64 / 200.0, 0.4]);
    let report = report(&Vec::from_iter((1..=100).map(group)));
    let text = report.text();
    assert!(text.lines().count() < 80, "{text}");
    assert!(text.lines().all(|row| row.chars().count() <= 80), "{text}");
    assert!(
        text.find(" hidden=100 ") < text.find(" hidden=99 "),
        "{text}"
    );
    assert_lacks(&text, &[" hidden=50 "]);
    let tests = report.comparisons.iter().filter_map(|pair| pair.test);
    let ends = tests.flat_map(|test| [test.holm_ci95.0, test.holm_ci95.1]);
    assert_eq!(ends.map(f64::abs).fold(0.0, f64::max), 1.0);
}

#[test]
fn a_baseline_is_found_by_its_settings_and_alone_compared_with() {
    let groups = [40, 80, 160].map(|hidden| {
        let score = 0.001 * hidden as f64;
        finished(hidden, &[score, score + 0.001])
    });
    let report = report_with(&groups, |options| {
        options.baseline = Some("network.hidden = 80".into())
    });
    let pairs = Vec::from_iter(report.comparisons.iter().map(|pair| pair.groups));
    assert_eq!(pairs, [[2, 1], [1, 0]]);
    let words = "1 surely beat the baseline and 1 surely lose";
    assert_has(&report.answer(), &[words]);
}

#[test]
fn two_swept_keys_are_plotted_tested_for_interaction_and_given_columns() {
    let grid = |bonus: f64| {
        let mut groups = Vec::new();
        for lambda in [0.0, 0.5, 1.0] {
            let mean = 0.3 + lambda / 10.0;
            groups.push(around(mean, 80, lambda));
            groups.push(around(mean + (0.1 + bonus * lambda), 160, lambda));
        }
        report(&groups)
    };
    let (adding, crossing) = (grid(0.0), grid(-0.2));
    assert_eq!(adding.json()["interaction"]["conclusive"], false);
    assert_eq!(crossing.json()["interaction"]["conclusive"], true);
    let summary = crossing.finding().unwrap();
    assert!(summary.starts_with("The effect of lambda depends on hidden"));
    assert!(summary.ends_with("1 for hidden=80; 0 for hidden=160."));

    let folder = saved(&crossing);
    assert_has(&read(&folder, "score-by-setting.svg"), &["hidden=160"]);
    for csv in [read(&folder, "summary.csv"), read(&folder, "runs.csv")] {
        assert_has(&csv, &[",network.hidden,learner.lambda\n", ",160,0.5\n"]);
    }
}

#[test]
fn failed_unfinished_and_repeated_runs_do_not_count_as_seeds() {
    let others = vec![run(80, 3, 0.0, "failed"), run(80, 4, 0.2, "unfinished")];
    let report = report(&[finished(80, &[0.5, 0.7]), finished(80, &[0.5, 0.7]), others]);
    assert_warns(&report, "1 of the 4 runs has not finished");
    assert_has(&report.text(), &["2 finished, 1 unfinished, 1 failed"]);
    assert_has(&report.answer(), &["2 of 4 seeds"]);
    assert_eq!(report.json()["configurations"][0]["mean"], 0.6);
}

#[test]
fn users_text_stays_text_in_every_file() {
    let rename = |run: &mut StoredRun| run.experiment = "=1+1 <b>&é".into();
    let folder = saved(&report(&[changed(finished(80, &[0.5, 0.6]), rename)]));
    let page = read(&folder, "report.html");
    assert_lacks(&page, &["src=", "href="]);
    for markup in [page, read(&folder, "strength-by-games.svg")] {
        assert_has(&markup, &["=1+1 &lt;b&gt;&amp;é"]);
        assert_lacks(&markup, &["<b>"]);
    }
    assert_has(&read(&folder, "summary.csv"), &["\n'=1+1 <b>&é,"]);
}

#[test]
fn characters_that_xml_forbids_or_a_terminal_obeys_are_replaced() {
    let name = "a\u{ffff}b\u{fffe}c\u{1b}[2Jd\u{9b}e\0";
    let mut runs = changed(finished(80, &[0.5, 0.6]), |run| {
        run.experiment = name.into()
    });
    runs[0].status.error = Some(name.into());
    let report = report(&[runs]);
    let whole_page = report.page(&report.figures(), None).unwrap();
    for form in [
        svg(&report, "final-scores"),
        svg(&report, "strength-by-games"),
        whole_page,
        report.text(),
    ] {
        assert_has(&form, &["a�b�c�[2Jd�e�"]);
        assert_lacks(&form, &["\u{ffff}", "\u{1b}", "\0"]);
    }
}

#[test]
fn a_grid_of_ten_by_ten_is_tested_for_interaction_and_has_a_heat_map() {
    let cell = |number: u8| {
        let lambda = f64::from(number / 10) / 10.0;
        let alpha = f64::from(number % 10 + 1) / 100.0;
        let mean = 0.1 + 5.0 * lambda * alpha;
        with_rates(lambda, alpha, &[mean - 0.01, mean + 0.01])
    };
    let report = report(&(0..100).map(cell).collect::<Vec<_>>());
    assert_eq!(report.json()["interaction"]["conclusive"], true);
    assert_has(&svg(&report, "heat-map"), &["55.00%"]);
    assert_has(&svg(&report, "score-by-setting"), &["The best lines only."]);
}

#[test]
fn a_grid_of_lambda_and_step_size_gets_a_heat_map() {
    let cell = |(lambda, alpha): (f64, f64)| with_rates(lambda, alpha, &[lambda / 2.0 + alpha]);
    let svg = svg(
        &report(&[(0.0, 0.1), (0.0, 0.2), (0.7, 0.1), (0.7, 0.2)].map(cell)),
        "heat-map",
    );
    assert_has(&svg, &["10.00%", "20.00%", "45.00%", "55.00%", "Step size"]);
}
