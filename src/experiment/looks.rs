//! How often an experiment's scores have been looked at. Each look is another chance of a false claim, so the
//! verdicts are corrected for all of them, whatever the file says now.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::measures::Measures;
use super::until::Until;
use super::{Config, Entry, PlanRecord, PlannedRun, RunFolder, Stage, State, StoredRun};
use crate::files;

/// The looks that were taken at one table of scores.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub(super) struct Looks {
    /// A fingerprint of the configurations, their lengths and how they were scored.
    table: String,
    seeds: Vec<u64>,
    /// How many of those seeds each look had.
    sizes: BTreeSet<usize>,
    /// How many looks `[until]` had planned, or 0.
    planned: usize,
    /// Each configuration's run of the first seed.
    runs: Vec<SeenRun>,
}

/// It is known again under another label and after more games, but not once other code has trained it afresh.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
struct SeenRun {
    games: u64,
    fingerprint: String,
}

impl SeenRun {
    fn of(run: &StoredRun, games: u64) -> Option<Self> {
        let key = run.config.run_key(run.seed, run.status.parent.as_ref());
        Some(Self {
            games,
            fingerprint: files::fingerprint([key, run.metrics.get(games, "plies")?.to_string()]),
        })
    }
}

fn table<'a>(
    configurations: impl Iterator<Item = (&'a Config, &'a Measures)>,
    until: Option<&Until>,
) -> String {
    let metric = until.and_then(|until| until.metric.as_deref()).unwrap_or_default();
    let row = |(config, measures): (&Config, &Measures)| {
        let named = metric.split_once('/').and_then(|(_, opponent)| measures.against(opponent));
        let opponent = named.or(measures.opponents.first());
        let matches = opponent.map(|it| (it.fingerprint.as_ref().unwrap_or(&it.name), it.final_games));
        format!("{} {} {matches:?} {} {metric};", config.run_key(0, None), config.games, measures.look_ahead)
    };
    files::fingerprint(configurations.map(row).collect::<BTreeSet<_>>())
}

impl PlanRecord {
    /// Its history, with the looks that its own runs have allowed since it was saved.
    pub(super) fn looks_so_far(mut self, root: &Path) -> Vec<Looks> {
        let latest = self.latest_looks(root).filter(|latest| !self.history.contains(latest));
        self.history.extend(latest);
        self.history
    }

    fn latest_looks(&self, root: &Path) -> Option<Looks> {
        let finals: Vec<&Entry> =
            self.configurations.iter().filter(|entry| entry.stage == Stage::Final).collect();
        let folder = |entry: &Entry, seed: u64| RunFolder::of_seed(&root.join(&entry.folder), seed);
        let has_ended = |entry: &Entry, seed: u64| {
            folder(entry, seed).read_status().is_ok_and(|status| match status.state {
                State::Finished => status.progress.games == entry.games,
                state => state == State::Diverged,
            })
        };
        let is_whole = |&&seed: &&u64| finals.iter().all(|entry| has_ended(entry, seed));
        let seeds: Vec<u64> = self.final_seeds.iter().take_while(is_whole).copied().collect();
        let mut sizes = self.looks.clone();
        sizes.insert(self.design.seeds.len());
        sizes.extend(self.first_design.iter().map(|first| first.seeds.len()));
        // One seed gives no interval, and one configuration no verdict.
        sizes.retain(|size| (2..=seeds.len()).contains(size) && finals.len() > 1);
        let first_seed = *seeds.first().filter(|_| !sizes.is_empty())?;
        let runs: Vec<StoredRun> =
            finals.iter().filter_map(|entry| folder(entry, first_seed).read().ok()).collect();
        Some(Looks {
            table: table(
                runs.iter().map(|run| (&run.config, &run.status.measures)),
                self.design.until.as_ref(),
            ),
            seeds,
            sizes,
            planned: self.looks.len(),
            runs: runs.iter().filter_map(|run| SeenRun::of(run, run.metrics.games().next_back()?)).collect(),
        })
    }

    /// Counts the earlier looks that concern the configurations of these runs, which have one seed and are in place.
    pub(super) fn count_earlier_looks(&mut self, runs: &[PlannedRun]) {
        let concerns_them = |looks: &&Looks| {
            let lengths: BTreeSet<u64> = looks.runs.iter().map(|run| run.games).collect();
            let seen: HashSet<&SeenRun> = looks.runs.iter().collect();
            let was_seen = |run: &&PlannedRun| {
                let stored = RunFolder::of_seed(run.folder.configuration(), looks.seeds[0]).read_as_it_is();
                stored.is_ok_and(|stored| {
                    lengths
                        .iter()
                        .filter_map(|&games| SeenRun::of(&stored, games))
                        .any(|run| seen.contains(&run))
                })
            };
            looks.seeds.iter().any(|seed| self.design.seeds.contains(seed))
                && runs.iter().filter(was_seen).nth(1).is_some()
        };
        let earlier: Vec<&Looks> = self.history.iter().filter(concerns_them).collect();
        let most_planned = earlier.iter().map(|looks| looks.planned).max().unwrap_or(0);
        let seeds = self.design.seeds.len();
        let taken = earlier.iter().flat_map(|looks| looks.sizes.iter().map(|&size| (&looks.table, size)));

        let (count, cause) = if self.design.until.is_none() && most_planned == 0 {
            // Without `[until]`, each file is a question of its own. Only more seeds ask the same one again.
            let sizes: BTreeSet<usize> =
                taken.map(|(_, size)| size).take_while(|&size| size < seeds).collect();
            let first = sizes.first().unwrap_or(&seeds);
            (sizes.len(), format!("Seeds were added after the first {first} had been compared"))
        } else {
            let now = table(runs.iter().map(|run| (&run.config, &run.measures)), self.design.until.as_ref());
            let is_planned = |size| self.looks.contains(&size) || size == seeds;
            let others: BTreeSet<_> =
                taken.filter(|&(table, size)| *table != now || !is_planned(size)).collect();
            let dropped = most_planned.saturating_sub(self.looks.len().max(1));
            (
                others.len().max(dropped),
                "The experiment was changed after [until] had looked at its scores".into(),
            )
        };
        self.set_earlier_looks(count, &cause);
    }

    pub(super) fn set_earlier_looks(&mut self, count: usize, cause: &str) {
        self.earlier_looks = count;
        let news = format!("{cause}, so the verdicts are corrected for {} looks in all.", self.all_looks());
        self.design_warnings = Vec::from_iter((count > 0).then_some(news));
    }

    pub fn all_looks(&self) -> usize {
        self.looks.len().max(1) + self.earlier_looks
    }
}
