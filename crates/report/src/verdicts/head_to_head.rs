//! The table of configurations playing each other.

use tdlab_core::stats::{Bounds, Comparison, Rules, Scores};
use tdlab_core::{Error, Result};
use tdlab_experiment::head_to_head::{lead, pair_up};
use tdlab_experiment::{Column, GameKind, Quantity, State, StoredRun};

use super::obstacles::Obstacles;
use crate::runs::group::{Group, runs_of};

/// Past this many configurations only the leader plays the rest.
const ALL_PAIRS_UP_TO: usize = 10;

/// Is told how many of how many head-to-head matches are over, and says whether to go on.
pub type Watcher<'a> = &'a dyn Fn(usize, usize) -> bool;

pub struct HeadToHead {
    /// In each match.
    pub games: u64,
    /// Points, or else one side's share of the wins less the other's.
    pub metric: Column,
    pub comparisons: Vec<Comparison>,
    /// Whether a match went unplayed because one of its runs had diverged.
    pub has_forfeits: bool,
    /// The reason for each match that could not be played.
    pub problems: Vec<String>,
}

impl HeadToHead {
    /// Plays the matches that `evaluation.head_to_head` asks for, if it asks for any.
    pub fn play(
        groups: &[Group],
        metric: &Column,
        rules: &Rules,
        obstacles: &Obstacles,
        watcher: Watcher,
    ) -> Result<Option<Self>> {
        let asked_for = runs_of(groups).map(|run| run.config.evaluation.head_to_head);
        let games = asked_for.max().unwrap_or(0);
        if games == 0 || groups.len() < 2 || groups[0].is_tuning() {
            return Ok(None);
        }
        let game = GameKind::named(&groups[0].runs[0].config.game)?;
        let (quantity, most) = if game.facts.has_draws {
            (Quantity::Score, 1.0)
        } else if metric.is_share() {
            (Quantity::Wins, 1.0)
        } else {
            (Quantity::Points, game.facts.max_points.into())
        };
        let by_points = matches!(quantity, Quantity::Points);

        let ended = |group: usize| {
            let has_ended =
                |run: &&StoredRun| matches!(run.status.state, State::Finished | State::Diverged);
            Vec::from_iter(groups[group].runs.iter().filter(has_ended))
        };
        let mut ranked = Group::ranking(groups, metric);
        ranked.retain(|&group| groups[group].count(State::Finished) > 0);
        let mut fixtures = Vec::new();
        for [a, b] in rules.pairs(&ranked, ALL_PAIRS_UP_TO) {
            fixtures.push(([a, b], pair_up(&ended(a), &ended(b))));
        }

        let all = fixtures.iter().map(|(_, matches)| matches.len()).sum();
        let (mut results, mut problems, mut incomplete) = (Vec::new(), Vec::new(), Vec::new());
        let (mut played, mut has_forfeits) = (0, false);
        for ([a, b], matches) in fixtures {
            let mut leads = Vec::new();
            for seeds in matches {
                if let Some(share) = by_forfeit(seeds) {
                    leads.push(share * most);
                    has_forfeits = true;
                } else {
                    match lead(&game, seeds, games, &|| watcher(played, all)) {
                        Ok(Some(lead)) if by_points => leads.push(lead.points),
                        Ok(Some(lead)) => leads.push(lead.wins),
                        Ok(None) => return Err(Error::stopped()),
                        Err(problem) => {
                            problems.push(problem.to_string());
                            incomplete.extend([[a, b], [b, a]]);
                        }
                    }
                }
                played += 1;
            }
            if !leads.is_empty() {
                results.push(([a, b], leads));
            }
        }

        let obstacle = |pair: [usize; 2]| {
            let reason = "some of the matches could not be played";
            let unplayed = incomplete.contains(&pair).then(|| reason.into());
            obstacles.head_to_head(pair).or(unplayed)
        };
        let scores: Vec<Scores> = groups.iter().map(|group| group.scores(metric)).collect();
        let rules = Rules {
            sign: 1.0,
            bounds: Bounds::either_side_of_zero(most),
            margin: None,
            ..*rules
        };
        Ok(Some(Self {
            games,
            metric: quantity.into(),
            comparisons: Comparison::head_to_head(&results, &scores, &rules, &obstacle),
            has_forfeits,
            problems,
        }))
    }
}

/// The first run's lead, as a share of the most that is possible, if either has diverged and so
/// cannot play.
fn by_forfeit(runs: [&StoredRun; 2]) -> Option<f64> {
    match runs.map(|run| run.status.state == State::Diverged) {
        [false, false] => None,
        [false, true] => Some(1.0),
        [true, false] => Some(-1.0),
        [true, true] => Some(0.0),
    }
}
