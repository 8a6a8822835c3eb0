//! Diverged runs, dead networks and withheld verdicts.

use super::*;

/// `scores` are those of the survivors, and so many more runs diverge after their checkpoint at
/// half way.
fn unstable(hidden: usize, scores: &[f64], diverged: u64) -> Vec<StoredRun> {
    let lost = (0..diverged).map(|number| run(hidden, 100 + number, 0.9, "diverged"));
    let lost = changed(lost.collect(), |run| drop(run.metrics.rows.pop()));
    [finished(hidden, scores), lost].concat()
}

/// With one more column, whose value follows from the seed.
fn with_column(runs: Vec<StoredRun>, name: &str, value: impl Fn(u64) -> f64) -> Vec<StoredRun> {
    changed(runs, |run| {
        run.metrics.columns.push(name.into());
        for row in &mut run.metrics.rows {
            row.push(Some(value(run.seed)));
        }
    })
}

/// No form may hold a verdict on the final scores or at equal time, and the answer must give the
/// reason.
#[track_caller]
fn assert_no_verdict(report: &Report, reason: &str) {
    assert_answers(report, "There is no verdict, since ");
    assert_warns(report, reason);
    let json = report.json();
    let withheld = json["comparisons"][0]["withheld"].as_str().unwrap();
    assert_has(withheld, &[reason]);
    assert_lacks(&json.to_string(), &["p_value"]);
    assert!(json["configurations"][0]["mean"].is_number(), "{json}");
    for form in [report.text(), page(report)] {
        assert_lacks(&form, &["stronger", "conclusive"]);
        assert_has(&form, &["withheld"]);
    }
    let folder = tempfile::tempdir().unwrap();
    report.save_csv(folder.path()).unwrap();
    let pairs = read(&folder, "comparisons.csv");
    assert_has(&pairs, &[reason]);
    for row in pairs.lines().skip(1) {
        assert_has(row, &[",,,,,,,false,,false,"]);
    }
}

#[test]
fn a_diverged_run_counts_as_the_worst_score_in_the_ranking_the_test_and_the_curve() {
    let narrow = finished(80, &[0.50, 0.51, 0.52]);
    let report = report(&[narrow.clone(), unstable(160, &[0.8, 0.8], 6)]);
    let json = report.json();
    let wide = &json["configurations"][1];
    let mean = wide["mean"].as_f64().unwrap();
    assert!((mean - 0.2).abs() < 1e-12, "{wide}");
    assert!(wide["rank"] == 2 && wide["diverged"] == 6, "{wide}");
    assert_eq!(wide["diverged_count_as"], 0.0);
    let words = "diverged in 6 of the 8 runs of hidden=160. A diverged run counts as 0.00%";
    assert_warns(&report, words);

    let with_zeros = finished(160, &[0.8, 0.8, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
    let written_out = self::report(&[narrow, with_zeros]).json();
    for table in ["/comparisons", "/equal_time/comparisons"] {
        assert_eq!(
            json.pointer(table).unwrap(),
            written_out.pointer(table).unwrap()
        );
    }

    // Half way there, all eight were still measured: two at 0.4, and six at 0.45.
    let curve = report.groups[1].curve(&report.metric);
    let means = curve.iter().map(|at| format!("{:.4}", at.scores.mean()));
    assert_eq!(Vec::from_iter(means), ["0.0000", "0.4375", "0.2000"]);
    assert_has(&svg(&report, "final-scores"), &["A diverged run counts as"]);
    assert_has(
        &report.figures()[0].caption,
        &["A diverged run counts as 0.00%"],
    );
}

#[test]
fn survivors_cannot_win_even_against_a_hopeless_rival() {
    let hopeless = finished(80, &[0.01, 0.02, 0.03]);
    let report = report(&[hopeless, unstable(160, &[0.9; 10], 8)]);
    assert_no_verdict(&report, "diverged more often");
}

#[test]
fn by_a_metric_with_no_worst_value_a_diverged_run_puts_its_configuration_last() {
    const ERROR: &str = "reference_error";
    let groups = [
        with_column(unstable(40, &[0.5, 0.5], 1), ERROR, |seed| seed as f64),
        with_column(finished(80, &[0.5, 0.5]), ERROR, |seed| 50.0 + seed as f64),
    ];
    let report = report_with(&groups, |options| options.metric = Some(ERROR.into()));
    assert_warns(&report, "reference_error has no worst value");
    assert_answers(&report, "hidden=80 loses 51.50");
    let narrow = &report.json()["configurations"][0];
    assert!(narrow["mean"].is_null() && narrow["rank"] == 2, "{narrow}");
    assert!(report.comparisons.is_empty());
}

#[test]
fn a_strength_is_not_reached_by_a_diverged_run_nor_priced_while_a_run_may_yet_reach_it() {
    let mut under_way = finished(80, &[0.9, 0.9]);
    under_way.push(run(80, 3, 0.1, "unfinished"));
    let groups = [under_way, unstable(160, &[0.9], 2)];
    let report = report_with(&groups, |options| options.target = Some(0.4));
    assert_eq!(
        report.cost_of_strength().unwrap().rows,
        [
            ["hidden=80", "2 of 3", "–", "–"],
            ["hidden=160", "1 of 3", "–", "–"]
        ]
    );
}

#[test]
fn a_run_that_is_unfinished_failed_or_unmeasured_withholds_the_verdicts_of_its_configuration_alone()
{
    let unmeasured = changed(vec![run(160, 9, 0.6, "finished")], |run| {
        run.metrics.rows[2][2] = None
    });
    for (extra, reason) in [
        (vec![run(160, 9, 0.6, "unfinished")], "has not finished"),
        (vec![run(160, 9, 0.6, "failed")], "has failed"),
        (unmeasured, "has no final win_rate/pubeval"),
    ] {
        let [narrow, wide] = clear_gap();
        let mut groups = vec![narrow, wide, extra];
        assert_no_verdict(&report(&groups), reason);

        groups.push(finished(320, &[0.80, 0.81, 0.82]));
        let three = report(&groups);
        let settled = three.comparisons.iter().filter(|pair| pair.is_conclusive());
        assert_eq!(Vec::from_iter(settled.map(|pair| pair.groups)), [[2, 0]]);
        assert_warns(&three, "no verdict for 2 of the 3 pairs");
        assert!(!three.answer().contains("surely the best"));
    }
}

#[test]
fn a_difference_in_both_training_and_look_ahead_gets_no_verdict() {
    let [narrow, wide] = clear_gap();
    let deeper = |runs| {
        changed(runs, |run| {
            run.config.evaluation.look_ahead = 1;
            run.status.measures.look_ahead = 1;
        })
    };
    let confounded = report(&[narrow.clone(), deeper(wide.clone())]);
    let label = &confounded.groups[1].label;
    assert_eq!(label, "hidden=160, evaluation.look_ahead=1");
    assert_no_verdict(&confounded, "in their training and in");
    let crossed = report(&[deeper(narrow.clone()), deeper(wide.clone()), narrow, wide]);
    assert!(crossed.caveats().is_empty());
}

fn grid() -> Vec<StoredRun> {
    let narrow = [around(0.3, 80, 0.0), around(0.6, 80, 0.5)];
    let wide = [around(0.7, 160, 0.0), around(0.2, 160, 0.5)];
    [narrow.concat(), wide.concat()].concat()
}

#[test]
fn a_reason_in_the_evidence_or_tuning_alone_withholds_every_verdict_and_the_interaction() {
    assert_eq!(report(&[grid()]).json()["interaction"]["conclusive"], true);
    let evidence = Evidence {
        claims: grid(),
        no_verdict: Some("the moon is full".into()),
        ..Evidence::default()
    };
    let withheld = judged(evidence, &ReportOptions::default());
    assert_no_verdict(&withheld, "the moon is full");
    let tuning = changed(grid(), |run| run.status.stage = Stage::Tuning);
    assert_no_verdict(&report(&[tuning]), "only tune");
}

#[test]
fn the_json_has_every_note_of_the_text_and_the_page() {
    let mut runs = [grid(), unstable(160, &[0.5], 1)].concat();
    runs[0].config.learner.alpha = 0.2;
    let report = report_with(&[runs], |options| options.x = Some("lambda".into()));
    let (text, page) = (report.text().replace('\n', " "), page(&report));
    let notes = report.json()["notes"].to_string();
    let wanted = [
        "at the best of the other settings",
        "seed 100: it diverged",
        "A verdict needs two or more seeds",
    ];
    for form in [text, page, notes] {
        assert_has(&form, &wanted);
    }
}

#[test]
fn stored_diagnostics_tell_a_dead_network_from_a_strong_one() {
    let diagnosed = |td_error: f64, saturated: f64| {
        let runs = with_column(finished(80, &[0.5, 0.6]), "td_error", |_| td_error);
        let of_seed = |seed| if seed == 1 { saturated } else { 0.1 };
        report(&[with_column(runs, "saturated_units", of_seed)])
    };
    assert_warns(
        &diagnosed(0.2, 0.999),
        "dead in 1 of the 2 runs of trial: its hidden units are saturated",
    );
    assert_warns(
        &diagnosed(1e9, 0.1),
        "dead in 2 of the 2 runs of trial: its values have blown up",
    );
    assert!(diagnosed(0.2, 0.9).caveats().is_empty());
}
