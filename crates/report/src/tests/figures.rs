//! What the figures, the page's words and `curves.csv` say of made-up runs.

use tdlab_core::game::hexadecimal;

use super::*;
use crate::COLOURS;

/// The words and numbers in a figure, in the order in which they are drawn.
fn texts(svg: &str) -> Vec<&str> {
    let elements = svg.split("</text>").filter(|piece| piece.contains("<text"));
    elements
        .map(|piece| piece.rsplit('>').next().unwrap().trim())
        .collect()
}

fn by(key: &str, groups: &[Vec<StoredRun>]) -> Report {
    let options = ReportOptions {
        x: Some(key.into()),
        ..ReportOptions::default()
    };
    judged(
        Evidence {
            claims: groups.concat(),
            ..Evidence::default()
        },
        &options,
    )
}

#[test]
fn a_setting_keeps_its_colour_in_every_figure_and_a_second_key_gets_dashes() {
    let mut groups = Vec::new();
    for (hidden, bonus) in [(80, 0.1), (160, 0.0)] {
        groups.extend(
            [0.0, 0.5, 1.0].map(|lambda| around(0.4 + bonus + lambda / 10.0, hidden, lambda)),
        );
    }
    let report = report(&groups);
    let looks = Vec::from_iter(report.groups.iter().map(|group| group.look));
    assert!(
        looks
            .iter()
            .map(|it| it.colour)
            .eq([0, 0, 0, 1, 1, 1].map(|at| COLOURS[at]))
    );
    assert!((0..3).all(
        |at| looks[at].dash == looks[at + 3].dash && looks[at].dash != looks[(at + 1) % 3].dash
    ));
    let has = |svg: &str, at: usize| svg.to_lowercase().contains(&hexadecimal(COLOURS[at]));
    for stem in ["strength-by-games", "score-by-setting", "final-scores"] {
        let svg = svg(&report, stem);
        assert!(has(&svg, 0) && has(&svg, 1) && !has(&svg, 2), "{stem}");
    }
    // A line for each λ has both widths in it, so it may have the colour of neither.
    assert!(!has(&svg(&by("hidden", &groups), "score-by-setting"), 1));
}

#[test]
fn variants_that_are_no_grid_have_a_colour_each() {
    let report = report(&[
        around(0.5, 80, 0.7),
        around(0.5, 160, 0.7),
        with_rates(0.7, 0.3, &[0.4]),
        around(0.5, 80, 0.1),
    ]);
    assert!(
        report
            .groups
            .iter()
            .map(|group| group.look.colour)
            .eq(COLOURS[..4].iter().copied())
    );
}

#[test]
fn variants_that_change_one_key_each_are_not_taken_for_a_grid() {
    let plain = [
        around(0.5, 80, 0.7),
        around(0.5, 80, 0.0),
        around(0.6, 160, 0.7),
    ];
    let two_keys = report(&plain);
    assert!(two_keys.groups.iter().all(|it| it.look.dash.is_none()));
    assert!(two_keys.finding().is_none());
    // The wide one's lead must not pass for its step size's.
    let [first, second, wide] = plain;
    let wide = changed(wide, |run| run.config.learner.alpha = 0.15);
    let figures = report(&[first, second, wide]).figures();
    assert!(figures.iter().all(|it| it.file_stem != Some("heat-map")));
}

#[test]
fn seeds_that_tie_have_no_band_and_thinning_keeps_both_ends() {
    let report = report(&[finished(80, &[0.01, 0.01])]);
    let curve = report.groups[0].curve(&report.metric);
    assert!(curve.len() == 3 && curve.iter().all(|point| point.band.is_none()));
    assert_eq!(
        crate::runs::curve::thinned((0..6).collect(), 3),
        [0, 1, 3, 5]
    );
}

#[test]
fn an_interval_that_is_widened_says_so() {
    let three = [80, 120, 160].map(|hidden| around(hidden as f64 / 400.0, hidden, 0.7));
    let report = report_with(&three, |options| options.paper = true);
    assert_has(&report.answer(), &["(corrected 95% interval"]);
    let table = read(&saved(&report), "paper/differences.tex");
    assert_has(&table, &["Corrected 95\\% interval"]);
}

#[test]
fn a_last_step_size_that_equals_the_first_is_a_value_like_any_other() {
    let cell = |(alpha, last): (f64, f64)| {
        changed(with_rates(0.7, alpha, &[0.5, 0.6]), |run| {
            run.config.learner.final_alpha = Some(last)
        })
    };
    let report = report(&[(0.2, 0.0), (0.2, 0.2), (0.4, 0.0), (0.4, 0.2)].map(cell));
    assert_eq!(report.groups[1].label, "alpha=0.2, final_alpha=0.2");
    assert!(report.json()["interaction"].is_object());
}

#[test]
fn lists_of_widths_sort_by_their_numbers_and_the_empty_one_has_a_name() {
    let layers = |hidden: &[usize]| {
        changed(finished(1, &[0.5, 0.6]), |run| {
            run.config.network.hidden = hidden.into()
        })
    };
    let report = by("hidden", &[&[32, 32][..], &[8], &[], &[8, 8]].map(layers));
    let names = ["none", "8", "8-8", "32-32"];
    assert!(
        report
            .groups
            .iter()
            .map(|it| it.label.clone())
            .eq(names.map(|it| format!("hidden={it}")))
    );
    assert!(
        texts(&svg(&report, "score-by-setting"))
            .windows(4)
            .any(|ticks| ticks == names)
    );
}

#[test]
fn no_axis_passes_what_is_possible_and_no_two_figures_share_a_title() {
    let report = report(&[finished(80, &[1.0, 0.99, 1.0]), finished(160, &[0.0, 0.02])]);
    for stem in ["final-scores", "strength-by-games"] {
        let svg = svg(&report, stem);
        let shares = texts(&svg)
            .into_iter()
            .filter_map(|text| text.strip_suffix('%'));
        let shares = Vec::from_iter(shares.map(|text| text.parse::<u8>().unwrap()));
        assert_eq!((shares.first(), shares.last()), (Some(&0), Some(&100)));
    }
    let titles = Vec::from_iter(report.figures().into_iter().map(|figure| figure.title));
    assert_eq!(crate::sorting::unique(titles.clone()).len(), titles.len());
}

#[test]
fn a_heat_map_shades_equal_scores_alike_and_says_when_they_are_the_tunings() {
    let cells = [
        (0.0, 0.1, 0.5),
        (0.0, 0.2, 0.500_001),
        (0.7, 0.1, 0.49),
        (0.7, 0.2, 0.6),
    ];
    let runs = cells.map(|(lambda, alpha, score)| with_rates(lambda, alpha, &[score]));
    let svg_of = |stage| {
        svg(
            &report(&[changed(runs.concat(), |run| run.status.stage = stage)]),
            "heat-map",
        )
    };
    let map = svg_of(Stage::Final);
    let fills = map
        .split("<rect")
        .skip(2)
        .filter_map(|rect| rect.split("/>").next()?.split("fill=\"#").nth(1)?.get(..6));
    assert_eq!(crate::sorting::unique(fills.collect()).len(), 3);
    assert_has(&map, &["mean final score"]);
    assert_lacks(&svg_of(Stage::Tuning), &["final"]);
}

#[test]
fn the_page_opens_with_the_figure_in_bold_and_sets_code_as_code() {
    let falling =
        clear_gap().map(|runs| changed(runs, |run| run.config.learner.final_alpha = Some(0.0)));
    let page = page(&report(&falling));
    let opening = "hidden=160 is stronger than hidden=80, by <strong>10.00 percentage points of wins \
                   against pubeval</strong> (95% interval 7.73 to 12.27).";
    assert_has(&page, &[opening, "<code>learner.final_alpha</code>"]);
    assert_lacks(&page, &["`"]);
    assert!(page.find("Learning curves") < page.find("<table"));
}

#[test]
fn curves_csv_has_every_point_with_students_interval() {
    let rows = read(&saved(&report(&clear_gap())), "curves.csv");
    let rows = Vec::from_iter(rows.lines().map(|row| Vec::from_iter(row.split(','))));
    assert_eq!(rows.len(), 1 + 2 * 3);
    let last = &rows[6];
    assert_eq!(
        last[..6],
        [
            "hidden=160",
            "final",
            "win_rate/pubeval",
            "100000",
            "16",
            "3"
        ]
    );
    // t is 4.303 at two degrees of freedom, and the standard error 0.01 / √3.
    for (cell, expected) in last[6..9].iter().zip([0.61, 0.585_159, 0.634_841]) {
        assert!(
            (cell.parse::<f64>().unwrap() - expected).abs() < 1e-6,
            "{last:?}"
        );
    }
}

#[test]
fn a_papers_figures_fit_a_column_have_no_title_and_are_kept_up_to_date() {
    let folder = saved(&report_with(&clear_gap(), |options| options.paper = true));
    let svg = read(&folder, "paper/strength-by-games.svg");
    assert_has(&svg, &["width=\"3.3in\"", "viewBox=\"0 0 1400 "]);
    assert_lacks(&svg, &["Learning curves", "trial"]);
    for size in svg.split("font-size=\"").skip(1) {
        let size: f64 = size[..size.find('"').unwrap()].parse().unwrap();
        assert!(size * 3.3 * 72.0 / 1400.0 >= 8.0);
    }
    let pdf = fs::read(folder.path().join("paper/strength-by-games.pdf")).unwrap();
    assert_has(
        &String::from_utf8_lossy(&pdf),
        &["%PDF-", "/MediaBox [0 0 237.", "DejaVuSans"],
    );
    assert_has(
        &read(&folder, "paper/scores.tex"),
        &["1 & hidden=160 & 3 & 61.00\\% & "],
    );

    report(&[finished(80, &[0.2, 0.3])])
        .save(folder.path())
        .unwrap();
    assert_has(&read(&folder, "paper/scores.tex"), &["25.00\\%"]);
    assert!(!folder.path().join("paper/differences.tex").exists());
}
