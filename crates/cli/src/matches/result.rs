//! The result of one match, as a table and as JSON.

use serde_json::Value;
use tdlab_core::stats::{Interval, Sample};
use tdlab_play::MatchResult;
use tdlab_report::{Table, thousands};

use super::intervals::Ranges;

/// How many games count in each of the matches, which differs where some repeated.
pub fn counted(results: &[MatchResult]) -> String {
    let counts = results.iter().map(|result| result.games);
    let least = thousands(counts.clone().min().unwrap_or(0));
    let most = thousands(counts.max().unwrap_or(0));
    if least == most {
        return most;
    }
    format!("{least} to {most}")
}

/// By what factor luck adjustment cuts the variance of the points.
pub fn saving(result: &MatchResult) -> Option<f64> {
    let factor = result.raw.points.variance()? / result.luck_adjusted?.points.variance()?;
    factor.is_normal().then_some(factor)
}

pub fn span(interval: Option<Interval>, show: fn(f64) -> String) -> String {
    match interval {
        Some(Interval(low, high)) => format!("{} to {}", show(low), show(high)),
        None => "–".into(),
    }
}

pub fn json([a, b]: [&str; 2], result: &MatchResult, ranges: Ranges) -> Value {
    let mut json = ranges.as_played(result.raw, a == b).json();
    json["a"] = a.into();
    json["b"] = b.into();
    json["games"] = result.games.into();
    json["draw_rate"] = result.draw_rate().into();
    json["repeats"] = result.repeats.into();
    if let Some(adjusted) = result.luck_adjusted {
        json["luck_adjusted"] = ranges.adjusted(adjusted).json();
        json["luck_adjusted"]["variance_saving"] = saving(result).into();
    }
    json
}

/// Of a match for each seed, with the run as the unit.
pub fn json_over_runs([a, b]: [&str; 2], results: &[MatchResult], ranges: Ranges) -> Value {
    let scores = Vec::from_iter(results.iter().map(|result| result.raw));
    let draw_rates: Sample = results.iter().map(MatchResult::draw_rate).collect();
    let total = |count: fn(&MatchResult) -> u64| results.iter().map(count).sum::<u64>();
    let mut json = ranges.over_runs(&scores).json();
    json["a"] = a.into();
    json["b"] = b.into();
    json["games"] = total(|result| result.games).into();
    json["repeats"] = total(|result| result.repeats).into();
    json["draw_rate"] = draw_rates.mean().into();
    json
}

pub fn table(title: String, result: &MatchResult, ranges: Ranges, is_self_play: bool) -> Table {
    let percent = |share: f64| format!("{:.2}%", 100.0 * share.clamp(0.0, 1.0));
    let signed = |points: f64| tdlab_core::stats::signed(points, 3);
    let mut estimates = vec![("as played", ranges.as_played(result.raw, is_self_play))];
    if let Some(score) = result.luck_adjusted {
        estimates.push(("luck-adjusted", ranges.adjusted(score)));
    }
    let mut rows = Vec::new();
    for (name, estimate) in estimates {
        let mut row = vec![name.to_owned()];
        if ranges.has_draws {
            row.resize(3, String::new());
            row.push(percent(estimate.of.score.mean()));
            row.push(span(estimate.score, percent));
        } else {
            row.push(percent(estimate.of.wins.mean()));
            row.push(span(estimate.wins, percent));
            row.push(signed(estimate.of.points.mean()));
            row.push(span(estimate.points, signed));
        }
        rows.push(row);
    }
    if !ranges.has_draws {
        let header = ["", "Wins", "95% interval", "Points a game", "95% interval"];
        return Table::new(title, &header, rows);
    }
    // Only the games as played can be counted, and the counts take the place of that row's name.
    let wins = (result.raw.wins.mean() * result.games as f64).round() as u64;
    let losses = result.games - wins - result.draws;
    rows[0][..3].clone_from_slice(&[wins, result.draws, losses].map(thousands));
    let header = ["Wins", "Draws", "Losses", "Score", "95% interval"];
    Table::new(title, &header, rows)
}
