//! `tdlab match` with a configuration's folder on either side: a match for each seed, and the run
//! as the unit.

use std::path::Path;

use serde_json::{Value, json};
use tdlab_core::Result;
use tdlab_core::error::refuse;
use tdlab_core::stats::{Bounds, Interval, Sample};
use tdlab_experiment::head_to_head::{dice, pair_up};
use tdlab_experiment::{PlanRecord, RunFolder, State, StoredRun};
use tdlab_games::GameKind;
use tdlab_play::names::split_suffix;
use tdlab_play::{MatchResult, Score};
use tdlab_report::{Group, Table};

use super::match_warnings::Warnings;
use super::unit::Unit;

/// One of the matches.
pub struct Fixture {
    pub players: [String; 2],
    /// `None` on the side of a single player.
    seeds: [Option<u64>; 2],
    pub dice: u64,
}

/// The finished runs of the configuration that a player's name stands for, if it stands for one.
fn seeds_of(name: &str, warnings: &mut Warnings) -> Result<Option<Vec<StoredRun>>> {
    let folder = Path::new(split_suffix(name.trim()).0);
    let runs: Vec<StoredRun> = PlanRecord::seeds_in(folder)?
        .iter()
        .map(RunFolder::read)
        .collect::<Result<_>>()?;
    let found = runs.len();
    let mut groups = Group::all(runs);
    if groups.len() > 1 {
        refuse!(
            "{}: its runs are not all of one configuration and length",
            folder.display()
        );
    }
    let Some(Group { mut runs, .. }) = groups.pop() else {
        return Ok(None);
    };
    let diverged = runs
        .iter()
        .filter(|run| run.status.state == State::Diverged)
        .count();
    if diverged > 0 {
        refuse!(
            "{}: {diverged} of its {found} runs diverged, and a match of the others alone would flatter it; \
             name a single run's folder to play that",
            folder.display()
        );
    }
    runs.retain(|run| run.status.state == State::Finished);
    if runs.is_empty() {
        refuse!("{}: none of its runs has finished", folder.display());
    }
    if runs.len() < found {
        warnings.add(format!(
            "Runs left out as unfinished or failed: {} of those in {}.",
            found - runs.len(),
            folder.display()
        ));
    }
    Ok(Some(runs))
}

/// Each run's mean as one observation. `None` unless every match has such a score.
fn over_runs(results: &[MatchResult], score: fn(&MatchResult) -> Option<Score>) -> Option<Score> {
    let scores: Vec<Score> = results.iter().map(score).collect::<Option<_>>()?;
    let means =
        |part: fn(&Score) -> Sample| scores.iter().map(|score| part(score).mean()).collect();
    Some(Score {
        wins: means(|own| own.wins),
        score: means(|own| own.score),
        points: means(|own| own.points),
    })
}

pub struct SeedMatches {
    names: [String; 2],
    pub fixtures: Vec<Fixture>,
}

impl SeedMatches {
    /// `None` if both names are single players.
    pub fn between(names: [&str; 2], seed: u64, warnings: &mut Warnings) -> Result<Option<Self>> {
        let [first, second] = [seeds_of(names[0], warnings)?, seeds_of(names[1], warnings)?];
        let pairs: Vec<[Option<&StoredRun>; 2]> = match (&first, &second) {
            (None, None) => return Ok(None),
            (Some(runs), None) => runs.iter().map(|run| [Some(run), None]).collect(),
            (None, Some(runs)) => runs.iter().map(|run| [None, Some(run)]).collect(),
            (Some(first), Some(second)) => {
                let unpaired = first.len().abs_diff(second.len());
                if unpaired > 0 {
                    warnings.add(format!(
                        "Runs that had no partner, and did not play: {unpaired}."
                    ));
                }
                let pairs = pair_up(
                    &first.iter().collect::<Vec<_>>(),
                    &second.iter().collect::<Vec<_>>(),
                );
                pairs.into_iter().map(|pair| pair.map(Some)).collect()
            }
        };
        let ancestor =
            |run: Option<&StoredRun>| run?.status.parent.as_ref()?.common_ancestor.clone();
        if ancestor(pairs[0][0]) != ancestor(pairs[0][1]) {
            warnings.add(
                "The seeds of one side all continue one checkpoint, so this is a result for that checkpoint, and not \
                 for the settings that trained it."
                    .into(),
            );
        }
        let fixture = |runs: [Option<&StoredRun>; 2]| {
            let player = |side: usize| {
                let suffix = split_suffix(names[side].trim())
                    .1
                    .map_or(String::new(), |plies| format!("@{plies}"));
                runs[side].map_or(names[side].into(), |run| {
                    format!("{}{suffix}", run.folder.path.display())
                })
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
        }))
    }

    /// `results` are those of the fixtures. `points` bounds the points a game.
    pub fn json(&self, results: &[MatchResult], points: Bounds) -> Value {
        let summary = |score: Score| {
            json!({
                "win_rate": score.wins.mean(), "win_ci95": Bounds::SHARE.interval_over_runs(&score.wins),
                "score": score.score.mean(), "score_ci95": Bounds::SHARE.interval_over_runs(&score.score),
                "points_per_game": score.points.mean(), "points_ci95": points.interval_over_runs(&score.points),
            })
        };
        let pair = |(fixture, result): (&Fixture, &MatchResult)| {
            let (
                Score {
                    wins,
                    score,
                    points,
                },
                [a, b],
            ) = (result.raw, &fixture.players);
            json!({
                "a": a, "b": b, "seeds": fixture.seeds, "games": result.games, "repeats": result.repeats,
                "win_rate": wins.mean(), "score": score.mean(), "points_per_game": points.mean(),
            })
        };
        let total = |count: fn(&MatchResult) -> u64| results.iter().map(count).sum::<u64>();
        let mut json = summary(over_runs(results, |result| Some(result.raw)).unwrap_or_default());
        (json["a"], json["b"]) = (self.names[0].as_str().into(), self.names[1].as_str().into());
        json["games"] = total(|result| result.games).into();
        json["repeats"] = total(|result| result.repeats).into();
        json["draw_rate"] = results
            .iter()
            .map(MatchResult::draw_rate)
            .collect::<Sample>()
            .mean()
            .into();
        json["pairs"] = self
            .fixtures
            .iter()
            .zip(results)
            .map(pair)
            .collect::<Value>();
        if let Some(score) = over_runs(results, |result| result.luck_adjusted) {
            json["luck_adjusted"] = summary(score);
        }
        json
    }

    pub fn table(
        &self,
        game: &GameKind,
        results: &[MatchResult],
        points: Bounds,
        unit: Unit,
    ) -> Table {
        let means = [
            over_runs(results, |result| Some(result.raw)),
            over_runs(results, |result| result.luck_adjusted),
        ];
        let share = |score: &Score| {
            if game.facts.has_draws {
                score.score
            } else {
                score.wins
            }
        };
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
            unit.count(results)
        );
        let header = [
            "Seeds",
            if game.facts.has_draws {
                "Score"
            } else {
                "Wins"
            },
            "Points a game",
        ];
        let mut table = Table::new(title, &header, self.fixtures.iter().zip(results).map(row));
        for (name, score) in ["mean", "luck-adjusted mean"].into_iter().zip(means) {
            let Some(score) = score else { continue };
            table.rows.push(vec![
                name.into(),
                percent(share(&score).mean()),
                signed(score.points.mean()),
            ]);
            let intervals = Bounds::SHARE
                .interval_over_runs(&share(&score))
                .zip(points.interval_over_runs(&score.points));
            if let Some((Interval(least, most), Interval(low, high))) = intervals {
                let cells = [
                    format!("{} to {}", percent(least), percent(most)),
                    format!("{} to {}", signed(low), signed(high)),
                ];
                table
                    .rows
                    .push([&["95% interval".into()], &cells[..]].concat());
            }
        }
        table.notes.push("The intervals are over the runs, each of which plays once, so they allow for the luck of training.".into());
        unit.without_points(table)
    }
}
