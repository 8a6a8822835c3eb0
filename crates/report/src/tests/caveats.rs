//! Diverged runs, dead networks and withheld verdicts.

use super::*;

/// `scores` are those of the survivors, and so many more runs diverge after their checkpoint at
/// half way.
fn unstable(hidden: usize, scores: &[f64], diverged: u64) -> Vec<StoredRun> {
    let lost = (0..diverged)
        .map(|number| run(hidden, 100 + number, 0.9, "diverged"))
        .collect();
    [
        finished(hidden, scores),
        changed(lost, |run| drop(run.metrics.rows.pop())),
    ]
    .concat()
}

fn with_column(
    runs: Vec<StoredRun>,
    name: &str,
    value: impl Fn(&StoredRun) -> f64,
) -> Vec<StoredRun> {
    changed(runs, |run| {
        let value = value(run);
        run.metrics.columns.push(name.into());
        for row in &mut run.metrics.rows {
            row.push(Some(value));
        }
    })
}

/// No form may hold a verdict on the final scores or at equal time, and the answer must give the
/// reason.
#[track_caller]
fn assert_no_verdict(report: &Report, reason: &str) {
    assert!(
        report.answer().starts_with("There is no verdict, since "),
        "{}",
        report.answer()
    );
    assert_warns(report, reason);
    let json = report.json();
    assert!(
        json["comparisons"][0]["withheld"]
            .as_str()
            .unwrap()
            .contains(reason),
        "{json}"
    );
    assert!(
        !json.to_string().contains("p_value") && json["configurations"][0]["mean"].is_number(),
        "{json}"
    );
    for form in [report.text(), html::page(report, &[])] {
        assert!(
            !form.contains("stronger") && !form.contains("conclusive") && form.contains("withheld"),
            "{form}"
        );
    }
    let folder = tempfile::tempdir().unwrap();
    report.save_csv(folder.path()).unwrap();
    let pairs = std::fs::read_to_string(folder.path().join("comparisons.csv")).unwrap();
    assert!(
        pairs
            .lines()
            .skip(1)
            .all(|row| row.contains(",,,,,,,false,,false,"))
            && pairs.contains(reason)
    );
}

#[test]
fn a_diverged_run_counts_as_the_worst_score_in_the_ranking_the_test_and_the_curve() {
    let report = report(&[
        finished(80, &[0.50, 0.51, 0.52]),
        unstable(160, &[0.8, 0.8], 6),
    ]);
    let json = report.json();
    let wide = &json["configurations"][1];
    assert!(
        (wide["mean"].as_f64().unwrap() - 0.2).abs() < 1e-12,
        "{wide}"
    );
    assert!(
        wide["rank"] == 2 && wide["diverged"] == 6 && wide["diverged_count_as"] == 0.0,
        "{wide}"
    );
    assert_warns(
        &report,
        "diverged in 6 of the 8 runs of hidden=160. A diverged run counts as 0.00%",
    );

    let written_out = self::report(&[
        finished(80, &[0.50, 0.51, 0.52]),
        finished(160, &[0.8, 0.8, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]),
    ]);
    for table in ["/comparisons", "/equal_time/comparisons"] {
        assert_eq!(
            json.pointer(table).unwrap(),
            written_out.json().pointer(table).unwrap()
        );
    }

    // Half way there, all eight were still measured: two at 0.4, and six at 0.45.
    let curve = report.groups[1].curve(&report.metric);
    let means: Vec<String> = curve
        .iter()
        .map(|point| format!("{:.4}", point.scores.mean()))
        .collect();
    assert_eq!(means, ["0.0000", "0.4375", "0.2000"]);
    assert!(
        plots::figures(&report)[0]
            .svg()
            .unwrap()
            .contains("A diverged run counts as 0.00%")
    );
}

#[test]
fn survivors_cannot_win_even_against_a_hopeless_rival() {
    let report = report(&[
        finished(80, &[0.01, 0.02, 0.03]),
        unstable(160, &[0.9; 10], 8),
    ]);
    assert_no_verdict(&report, "diverged more often");
}

#[test]
fn by_a_metric_with_no_worst_value_a_diverged_run_puts_its_configuration_last() {
    let groups = [
        with_column(unstable(40, &[0.5, 0.5], 1), "reference_error", |run| {
            run.seed as f64
        }),
        with_column(finished(80, &[0.5, 0.5]), "reference_error", |run| {
            50.0 + run.seed as f64
        }),
    ];
    let report = report_with(
        &groups,
        ReportOptions {
            metric: Some("reference_error".into()),
            ..Default::default()
        },
    );
    assert_warns(&report, "reference_error has no worst value");
    assert!(
        report.answer().starts_with("hidden=80 loses 51.50"),
        "{}",
        report.answer()
    );
    let narrow = &report.json()["configurations"][0];
    assert!(
        narrow["mean"].is_null() && narrow["rank"] == 2 && report.comparisons.is_empty(),
        "{narrow}"
    );
}

#[test]
fn a_strength_is_not_reached_by_a_diverged_run_nor_priced_while_a_run_may_yet_reach_it() {
    let under_way = [
        finished(80, &[0.9, 0.9]),
        vec![run(80, 3, 0.1, "unfinished")],
    ]
    .concat();
    let options = ReportOptions {
        target: Some(0.4),
        ..Default::default()
    };
    let report = report_with(&[under_way, unstable(160, &[0.9], 2)], options);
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
        assert_no_verdict(
            &report(&[narrow.clone(), wide.clone(), extra.clone()]),
            reason,
        );

        let three = report(&[narrow, wide, extra, finished(320, &[0.80, 0.81, 0.82])]);
        let settled: Vec<_> = three
            .comparisons
            .iter()
            .filter(|pair| pair.is_conclusive())
            .collect();
        assert!(
            settled.len() == 1 && settled[0].groups == [2, 0],
            "{}",
            three.text()
        );
        assert_warns(&three, "no verdict for 2 of the 3 pairs");
        assert!(!three.answer().contains("surely the best"));
    }
}

#[test]
fn a_difference_in_both_training_and_look_ahead_gets_no_verdict() {
    let [narrow, wide] = clear_gap();
    let deeper = |runs| {
        changed(runs, |run| {
            (
                run.config.evaluation.look_ahead,
                run.status.measures.look_ahead,
            ) = (1, 1)
        })
    };
    let confounded = report(&[narrow.clone(), deeper(wide.clone())]);
    assert_eq!(
        confounded.groups[1].label,
        "hidden=160, evaluation.look_ahead=1"
    );
    assert_no_verdict(&confounded, "`evaluation.look_ahead`");
    assert!(
        report(&[deeper(narrow.clone()), deeper(wide.clone()), narrow, wide])
            .caveats()
            .is_empty()
    );
}

fn grid() -> Vec<StoredRun> {
    let cell = |(hidden, lambda, mean): (usize, f64, f64)| {
        changed(finished(hidden, &[mean - 0.01, mean, mean + 0.01]), |run| {
            run.config.learner.lambda = lambda
        })
    };
    [
        (80, 0.0, 0.3),
        (80, 0.5, 0.6),
        (160, 0.0, 0.7),
        (160, 0.5, 0.2),
    ]
    .map(cell)
    .concat()
}

#[test]
fn a_reason_in_the_evidence_or_tuning_alone_withholds_every_verdict_and_the_interaction() {
    assert_eq!(report(&[grid()]).json()["interaction"]["conclusive"], true);
    let evidence = Evidence {
        claims: grid(),
        no_verdict: Some("the moon is full".into()),
        ..Evidence::default()
    };
    assert_no_verdict(
        &Report::from_evidence(evidence, &ReportOptions::default()).unwrap(),
        "the moon is full",
    );
    assert_no_verdict(
        &report(&[changed(grid(), |run| run.status.stage = Stage::Tuning)]),
        "only tune",
    );
}

#[test]
fn the_json_has_every_note_of_the_text_and_the_page() {
    let mut runs = [grid(), unstable(160, &[0.5], 1)].concat();
    runs[0].config.learner.alpha = 0.2;
    let report = report_with(
        &[runs],
        ReportOptions {
            x: Some("lambda".into()),
            ..Default::default()
        },
    );
    let (text, page) = (report.text().replace('\n', " "), html::page(&report, &[]));
    let notes = report.json()["notes"].to_string();
    for words in [
        "at the best of the other settings",
        "seed 100: it diverged",
        "A verdict needs two or more seeds",
    ] {
        assert!(
            [&text, &page, &notes]
                .iter()
                .all(|form| form.contains(words)),
            "{words}: {text}"
        );
    }
}

#[test]
fn stored_diagnostics_tell_a_dead_network_from_a_strong_one() {
    let diagnosed = |td_error: f64, saturated: f64| {
        let runs = with_column(finished(80, &[0.5, 0.6]), "td_error", |_| td_error);
        report(&[with_column(runs, "saturated_units", |run| {
            if run.seed == 1 { saturated } else { 0.1 }
        })])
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
