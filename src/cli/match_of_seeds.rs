//! `tdlab match` with a configuration's folder on either side: a match for each seed, and the run as the unit.

use std::path::Path;

use serde_json::{Value, json};

use super::output::Output;
use super::unit::Unit;
use crate::Result;
use crate::error::refuse;
use crate::experiment::head_to_head::{dice, pair_up};
use crate::experiment::{RunFolder, State, StoredRun};
use crate::game::Playable;
use crate::play::names::split_suffix;
use crate::play::{MatchResult, Score};
use crate::report::{Group, Table};
use crate::stats::{Bounds, Interval, Sample};

/// One of the matches.
pub struct Fixture {
    pub players: [String; 2],
    /// `None` on the side of a single player.
    seeds: [Option<u64>; 2],
    pub dice: u64,
}

/// The finished runs of the configuration that a player's name stands for, if it stands for one.
fn seeds_of(name: &str, warnings: &mut Vec<String>) -> Result<Option<Vec<StoredRun>>> {
    let folder = Path::new(split_suffix(name.trim()).0);
    let runs: Vec<StoredRun> =
        RunFolder::seeds_in(folder)?.iter().map(RunFolder::read).collect::<Result<_>>()?;
    let found = runs.len();
    let mut groups = Group::all(runs);
    if groups.len() > 1 {
        refuse!("{}: its runs are not all of one configuration and length", folder.display());
    }
    let Some(Group { mut runs, .. }) = groups.pop() else { return Ok(None) };
    runs.retain(|run| run.status.state == State::Finished);
    if runs.is_empty() {
        refuse!("{}: none of its runs has finished", folder.display());
    }
    if runs.len() < found {
        warnings.push(format!(
            "Runs left out as unfinished or failed: {} of those in {}.",
            found - runs.len(),
            folder.display()
        ));
    }
    Ok(Some(runs))
}

pub struct SeedMatches {
    names: [String; 2],
    pub fixtures: Vec<Fixture>,
    warnings: Vec<String>,
}

impl SeedMatches {
    /// `None` if both names are single players.
    pub fn between(names: [&str; 2], seed: u64) -> Result<Option<Self>> {
        let mut warnings = Vec::new();
        let [first, second] = [seeds_of(names[0], &mut warnings)?, seeds_of(names[1], &mut warnings)?];
        let pairs: Vec<[Option<&StoredRun>; 2]> = match (&first, &second) {
            (None, None) => return Ok(None),
            (Some(runs), None) => runs.iter().map(|run| [Some(run), None]).collect(),
            (None, Some(runs)) => runs.iter().map(|run| [None, Some(run)]).collect(),
            (Some(first), Some(second)) => {
                let unpaired = first.len().abs_diff(second.len());
                warnings.extend(
                    (unpaired > 0)
                        .then(|| format!("Runs that had no partner, and did not play: {unpaired}.")),
                );
                let pairs = pair_up(&first.iter().collect::<Vec<_>>(), &second.iter().collect::<Vec<_>>());
                pairs.into_iter().map(|pair| pair.map(Some)).collect()
            }
        };
        let ancestor = |run: Option<&StoredRun>| run?.status.parent.as_ref()?.common_ancestor.clone();
        if ancestor(pairs[0][0]) != ancestor(pairs[0][1]) {
            warnings.push(
                "The seeds of one side all continue one checkpoint, whose luck the intervals leave out."
                    .into(),
            );
        }
        let fixture = |runs: [Option<&StoredRun>; 2]| {
            let player = |side: usize| {
                let suffix =
                    split_suffix(names[side].trim()).1.map_or(String::new(), |plies| format!("@{plies}"));
                runs[side].map_or(names[side].into(), |run| format!("{}{suffix}", run.folder.path.display()))
            };
            let seeds = runs.map(|run| run.map(|run| run.seed));
            Fixture {
                players: [player(0), player(1)],
                seeds,
                dice: dice(seeds.map(Option::unwrap_or_default), seed),
            }
        };
        Ok(Some(Self {
            names: names.map(String::from),
            fixtures: pairs.into_iter().map(fixture).collect(),
            warnings,
        }))
    }

    /// `results` are those of the fixtures. `points` bounds the points a game.
    pub fn print<G: Playable>(
        &self,
        results: &[MatchResult],
        points: Bounds,
        unit: Unit,
        output: Output,
    ) -> Result<()> {
        let over_runs = |score: &dyn Fn(&MatchResult) -> Option<Score>| {
            let scores: Vec<Score> = results.iter().map(score).collect::<Option<_>>()?;
            let means = |part: fn(&Score) -> Sample| scores.iter().map(|score| part(score).mean()).collect();
            Some(Score {
                wins: means(|own| own.wins),
                score: means(|own| own.score),
                points: means(|own| own.points),
            })
        };
        let raw = over_runs(&|result| Some(result.raw)).unwrap_or_default();
        let adjusted = over_runs(&|result| result.luck_adjusted);
        let summary = |score: Score| {
            json!({
                "win_rate": score.wins.mean(), "win_ci95": Bounds::SHARE.interval_over_runs(&score.wins),
                "score": score.score.mean(), "score_ci95": Bounds::SHARE.interval_over_runs(&score.score),
                "points_per_game": score.points.mean(), "points_ci95": points.interval_over_runs(&score.points),
            })
        };
        let json = || {
            let pair = |(fixture, result): (&Fixture, &MatchResult)| {
                let (Score { wins, score, points }, [a, b]) = (result.raw, &fixture.players);
                json!({
                    "a": a, "b": b, "seeds": fixture.seeds, "games": result.games,
                    "win_rate": wins.mean(), "score": score.mean(), "points_per_game": points.mean(),
                })
            };
            let games: u64 = results.iter().map(|result| result.games).sum();
            let mut json = summary(raw);
            (json["a"], json["b"]) = (self.names[0].as_str().into(), self.names[1].as_str().into());
            json["games"] = games.into();
            json["draw_rate"] =
                (results.iter().map(|result| result.draws).sum::<u64>() as f64 / games as f64).into();
            json["pairs"] = self.fixtures.iter().zip(results).map(pair).collect::<Value>();
            json["warnings"] = self.warnings.clone().into();
            if let Some(score) = adjusted {
                json["luck_adjusted"] = summary(score);
            }
            unit.relabel(json)
        };
        output.print(json, || self.table::<G>(results, [Some(raw), adjusted], points, unit).narrow())
    }

    fn table<G: Playable>(
        &self,
        results: &[MatchResult],
        means: [Option<Score>; 2],
        points: Bounds,
        unit: Unit,
    ) -> Table {
        let share = |score: &Score| if G::HAS_DRAWS { score.score } else { score.wins };
        let percent = |share: f64| format!("{:.2}%", 100.0 * share);
        let signed = |points: f64| format!("{:+.3}", (points * 1e3).round() / 1e3 + 0.0);
        let row = |(fixture, result): (&Fixture, &MatchResult)| {
            let seeds: Vec<String> = fixture.seeds.iter().flatten().map(u64::to_string).collect();
            vec![
                seeds.join(" against "),
                percent(share(&result.raw).mean()),
                signed(result.raw.points.mean()),
            ]
        };
        let title = format!(
            "{} against {}: {} for each seed",
            self.names[0],
            self.names[1],
            unit.count(results[0].games)
        );
        let header = ["Seeds", if G::HAS_DRAWS { "Score" } else { "Wins" }, "Points a game"];
        let mut table = Table::new(title, &header, self.fixtures.iter().zip(results).map(row));
        for (name, score) in ["mean", "luck-adjusted mean"].into_iter().zip(means) {
            let Some(score) = score else { continue };
            table.rows.push(vec![name.into(), percent(share(&score).mean()), signed(score.points.mean())]);
            let intervals = Bounds::SHARE
                .interval_over_runs(&share(&score))
                .zip(points.interval_over_runs(&score.points));
            if let Some((Interval(least, most), Interval(low, high))) = intervals {
                let cells = [
                    format!("{} to {}", percent(least), percent(most)),
                    format!("{} to {}", signed(low), signed(high)),
                ];
                table.rows.push([&["95% interval".into()], &cells[..]].concat());
            }
        }
        table.notes.push("The intervals are over the runs, each of which plays once, so they allow for the luck of training.".into());
        table.notes.extend(self.warnings.iter().map(|warning| format!("Warning: {warning}")));
        unit.without_points(table)
    }
}
