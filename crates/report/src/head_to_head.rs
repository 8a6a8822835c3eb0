//! The table of configurations playing each other.

use std::collections::HashSet;

use tdlab_core::stats::{Bounds, Comparison, Rules, Scores};
use tdlab_core::{Error, Result};
use tdlab_experiment::head_to_head::pair_up;
use tdlab_experiment::{Column, GameKind, Quantity, State, StoredRun};

use super::{Report, Watcher};

/// Past this many configurations only the leader plays the rest.
const ALL_PAIRS_UP_TO: usize = 10;

pub(super) struct HeadToHead {
    /// In each match.
    pub games: u64,
    /// Points, or else one side's share of the wins less the other's.
    pub metric: Column,
    pub comparisons: Vec<Comparison>,
    /// Whether a match went unplayed because one of its runs had diverged.
    pub has_forfeits: bool,
}

impl Report {
    /// Plays the matches that `evaluation.head_to_head` asks for.
    pub(super) fn play_head_to_head(&mut self, watcher: Watcher) -> Result<()> {
        let games = self
            .runs()
            .map(|run| run.config.evaluation.head_to_head)
            .max()
            .unwrap_or(0);
        if games == 0 || self.groups.len() < 2 || self.is_only_tuning() {
            return Ok(());
        }
        let game = GameKind::named(&self.groups[0].runs[0].config.game)?;
        let (matches, problems) = self.play(&game, games, watcher)?;
        self.warnings.extend(problems.first().map(|problem| {
            format!(
                "{} of the head-to-head matches could not be played: {problem}",
                problems.len()
            )
        }));
        self.head_to_head = Some(matches);
        Ok(())
    }

    /// Also gives the reason for each match that could not be played.
    fn play(
        &self,
        game: &GameKind,
        games: u64,
        watcher: Watcher,
    ) -> Result<(HeadToHead, Vec<String>)> {
        let by_points = !game.facts.has_draws && !self.metric.is_share();
        let metric = Column::from(if by_points {
            Quantity::Points
        } else if game.facts.has_draws {
            Quantity::Score
        } else {
            Quantity::Wins
        });
        let most = if by_points {
            game.facts.max_points.into()
        } else {
            1.0
        };
        let has_ended =
            |run: &&StoredRun| matches!(run.status.state, State::Finished | State::Diverged);
        let runs: Vec<Vec<&StoredRun>> = self
            .groups
            .iter()
            .map(|group| group.runs.iter().filter(has_ended).collect())
            .collect();
        let ranked: Vec<usize> = self
            .ranking
            .iter()
            .copied()
            .filter(|&group| self.groups[group].count(State::Finished) > 0)
            .collect();
        let pairs = self.rules.pairs(&ranked, ALL_PAIRS_UP_TO);
        let fixtures: Vec<_> = pairs
            .into_iter()
            .map(|[a, b]| ([a, b], pair_up(&runs[a], &runs[b])))
            .collect();

        let (all, mut played) = (fixtures.iter().map(|(_, matches)| matches.len()).sum(), 0);
        let (mut results, mut problems) = (Vec::new(), Vec::new());
        let mut has_forfeits = false;
        let mut incomplete = HashSet::new();
        for (groups, matches) in fixtures {
            let mut leads = Vec::new();
            for seeds in matches {
                if let Some(lead) = by_forfeit(seeds) {
                    leads.push(lead * most);
                    has_forfeits = true;
                } else {
                    match tdlab_experiment::head_to_head::lead(game, seeds, games, &|| {
                        watcher(played, all)
                    }) {
                        Ok(Some(lead)) => {
                            leads.push(if by_points { lead.points } else { lead.wins })
                        }
                        Ok(None) => return Err(Error::stopped()),
                        Err(problem) => {
                            problems.push(problem.to_string());
                            incomplete.extend([groups, [groups[1], groups[0]]]);
                        }
                    }
                }
                played += 1;
            }
            results.extend((!leads.is_empty()).then_some((groups, leads)));
        }

        let obstacle = |pair: [usize; 2]| {
            let unplayed = incomplete
                .contains(&pair)
                .then(|| "some of the matches could not be played".into());
            self.obstacles.head_to_head(pair).or(unplayed)
        };
        let scores: Vec<Scores> = self
            .groups
            .iter()
            .map(|group| group.scores(&self.metric))
            .collect();
        let rules = Rules {
            sign: 1.0,
            bounds: Bounds::either_side_of_zero(most),
            margin: None,
            ..self.rules
        };
        let comparisons = Comparison::head_to_head(&results, &scores, &rules, &obstacle);
        Ok((
            HeadToHead {
                games,
                metric,
                comparisons,
                has_forfeits,
            },
            problems,
        ))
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
