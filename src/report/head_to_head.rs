//! The table of configurations playing each other.

use super::{Report, Watcher};
use crate::experiment::head_to_head::pair_up;
use crate::experiment::{Column, GameKind, Quantity, StoredRun};
use crate::stats::{Bounds, Comparison, Rules};
use crate::{Error, Result};

/// Past this many configurations only the leader plays the rest.
const ALL_PAIRS_UP_TO: usize = 10;

pub(super) struct HeadToHead {
    /// In each match.
    pub games: u64,
    /// Points, or else one side's share of the wins less the other's.
    pub metric: Column,
    pub comparisons: Vec<Comparison>,
}

impl Report {
    /// Plays the matches that `evaluation.head_to_head` asks for.
    pub(super) fn play_head_to_head(&mut self, watcher: Watcher) -> Result<()> {
        let games = self.runs().map(|run| run.config.evaluation.head_to_head).max().unwrap_or(0);
        if games == 0 || self.groups.len() < 2 || self.is_only_tuning() {
            return Ok(());
        }
        let game = GameKind::named(&self.groups[0].runs[0].config.game)?;
        let (matches, problems) = self.play(&game, games, watcher)?;
        self.warnings.extend(problems.first().map(|problem| {
            format!("{} of the head-to-head matches could not be played: {problem}", problems.len())
        }));
        let is_reversed = |direct: &&Comparison| {
            let reversed = [direct.groups[1], direct.groups[0]];
            self.comparisons.iter().any(|scored| scored.groups == reversed && scored.is_conclusive())
        };
        if let Some(direct) =
            matches.comparisons.iter().filter(|direct| direct.is_conclusive()).find(is_reversed)
        {
            let [winner, loser] = direct.groups.map(|group| &self.groups[group].label);
            self.warnings.push(format!(
                "{winner} beats {loser} head to head, although its {} is worse.",
                self.metric.name
            ));
        }
        self.head_to_head = Some(matches);
        Ok(())
    }

    /// Also gives the reason for each match that could not be played.
    fn play(&self, game: &GameKind, games: u64, watcher: Watcher) -> Result<(HeadToHead, Vec<String>)> {
        let by_points = !game.has_draws && !self.metric.is_share();
        let metric = Column::from(if by_points {
            Quantity::Points
        } else if game.has_draws {
            Quantity::Score
        } else {
            Quantity::Wins
        });
        let runs: Vec<Vec<&StoredRun>> = self.groups.iter().map(|group| group.finished().collect()).collect();
        let ranked: Vec<usize> =
            self.ranking.iter().copied().filter(|&group| !runs[group].is_empty()).collect();
        let pairs = self.rules.pairs(&ranked, ALL_PAIRS_UP_TO);
        let fixtures: Vec<_> =
            pairs.into_iter().map(|[a, b]| ([a, b], pair_up(&runs[a], &runs[b]))).collect();

        let (all, mut played) = (fixtures.iter().map(|(_, matches)| matches.len()).sum(), 0);
        let (mut results, mut problems) = (Vec::new(), Vec::new());
        for (groups, matches) in fixtures {
            let mut leads = Vec::new();
            for seeds in matches {
                match (game.lead)(seeds, games, &|| watcher(played, all)) {
                    Ok(Some(lead)) => leads.push(if by_points { lead.points } else { lead.wins }),
                    Ok(None) => return Err(Error::stopped()),
                    Err(problem) => problems.push(problem.to_string()),
                }
                played += 1;
            }
            results.extend((!leads.is_empty()).then_some((groups, leads)));
        }
        let bounds = Bounds::either_side_of_zero(if by_points { game.max_points.into() } else { 1.0 });
        let comparisons = Comparison::head_to_head(
            &results,
            ranked.len(),
            &Rules { sign: 1.0, bounds, margin: None, ..self.rules },
        );
        Ok((HeadToHead { games, metric, comparisons }, problems))
    }
}
