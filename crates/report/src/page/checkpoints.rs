//! Which checkpoints' games a report's page has room for.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use tdlab_core::{Result, fault};
use tdlab_experiment::{GameKind, StoredRun};

use super::replays::{Replays, Source};
use crate::report::Report;
use crate::runs::group::Group;
use crate::runs::typical::{Seed, most_typical_first};
use crate::sorting::sorted;

const LEAST_ROOM: usize = 700_000;
const ROOM_A_RUN: usize = 3_000;
const MOST_ROOM: usize = 3_500_000;
/// A checkpoint must be read to judge its game. So that huge ones do not hold a report up, this
/// many bytes of them count as one of the page.
const BYTES_READ_FOR_ONE: usize = 1000;

/// A run, and what can be watched of it.
pub struct Watchable<'a> {
    pub run: &'a StoredRun,
    /// The games behind each checkpoint that it has kept.
    pub kept: Vec<u64>,
    /// For some of those, the number of a replay.
    pub replays: BTreeMap<u64, usize>,
}

impl Report {
    /// For each listed group its runs, the most typical first; and the replays that they refer to.
    ///
    /// Every group gets a game of its last checkpoint before any gets a second, and one seed gets
    /// all its checkpoints before the next gets any.
    pub(super) fn watchable(&self) -> Result<(Vec<Vec<Watchable<'_>>>, Replays)> {
        let mut groups = Vec::from_iter(self.listed_groups().map(|group| self.seeds_of(group)));
        let ranks = self.ranks();
        let mut wanted = Vec::new();
        for (group, seeds) in groups.iter().enumerate() {
            let is_tuning = group >= ranks.len();
            for (seed, Watchable { kept, .. }) in seeds.iter().enumerate() {
                for (place, games) in coarsest_first(kept).into_iter().enumerate() {
                    wanted.push(((seed, place, is_tuning, ranks.get(group)), group, games));
                }
            }
        }
        let runs: usize = groups.iter().map(Vec::len).sum();
        let mut room = (LEAST_ROOM + ROOM_A_RUN * runs).min(MOST_ROOM);
        if self.is_under_way {
            room /= 4;
        }
        let game = GameKind::named(&self.groups[0].runs[0].config.game)?;
        let mut replays = Replays::new(game.clone());
        for ((seed, ..), group, games) in sorted(wanted, |a, b| a.0.cmp(&b.0)) {
            if replays.bytes() >= room {
                break;
            }
            let seed = &mut groups[group][seed];
            let checkpoint = seed.run.folder.checkpoint_path(games);
            let recorded = seed.run.folder.records(games);
            let source = Source {
                path: recorded.first().unwrap_or(&checkpoint),
                title: String::new(),
                judge: None,
            };
            // A checkpoint that this program refuses, or that has just been thinned out, has no
            // game. The rest of the report stands.
            if fault::catch_in_game(game.facts.name, || replays.add(&source, room)).is_ok() {
                seed.replays.insert(games, replays.count() - 1);
            }
            let size = checkpoint.metadata().map_or(0, |file| file.len() as usize);
            room = room.saturating_sub(size / BYTES_READ_FOR_ONE);
        }
        Ok((groups, replays))
    }

    fn seeds_of<'a>(&self, group: &'a Group) -> Vec<Watchable<'a>> {
        let kept = Vec::from_iter(
            group
                .runs
                .iter()
                .map(|run| run.folder.checkpoints().unwrap_or_default()),
        );
        let seed = |(run, kept): (&StoredRun, &Vec<u64>)| Seed {
            checkpoints: kept.len(),
            score: self.metric.score(run),
        };
        let seeds = Vec::from_iter(group.runs.iter().zip(&kept).map(seed));
        let watchable = |at: usize| Watchable {
            run: &group.runs[at],
            kept: kept[at].clone(),
            replays: BTreeMap::new(),
        };
        most_typical_first(&seeds)
            .into_iter()
            .map(watchable)
            .collect()
    }
}

/// The last, the first trained one, and then ever more between them. The untrained one's games are
/// long and dull, so it comes last.
fn coarsest_first(checkpoints: &[u64]) -> Vec<u64> {
    let urgency = |at: usize| match at {
        _ if at + 1 == checkpoints.len() => u32::MAX,
        0 => 0,
        _ => 1 + (at - 1).trailing_zeros(),
    };
    let places = sorted((0..checkpoints.len()).collect(), |&a, &b| {
        Reverse(urgency(a)).cmp(&Reverse(urgency(b)))
    });
    places.into_iter().map(|at| checkpoints[at]).collect()
}

#[cfg(test)]
#[test]
fn a_few_games_are_spread_over_the_whole_run() {
    assert_eq!(
        coarsest_first(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10])[..5],
        [10, 1, 9, 5, 3]
    );
    assert_eq!(coarsest_first(&[7]), [7]);
}
