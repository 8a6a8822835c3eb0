//! How often an experiment's scores have been looked at. Each look is another chance of a false
//! claim, so the verdicts are corrected for all of them, whatever the file says now.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use tdlab_core::files;

use super::planned_run::PlannedRun;
use super::record::{Entry, Looks, PlanRecord, SeenRun};
use crate::config::experiment::Stage;
use crate::config::run_config::Config;
use crate::config::until::Until;
use crate::store::folder::RunFolder;
use crate::store::measures::Measures;
use crate::store::status::Parent;
use crate::store::stored_run::StoredRun;

/// The same under any label and for any length, since runs of one seed share their luck however
/// long they are.
pub(super) fn name_of(config: &Config, parent: Option<&Parent>) -> String {
    let mut config = config.clone();
    config.games = 1;
    let lineage = parent.map_or("", |parent| &parent.lineage);
    files::fingerprint([config.run_key(0, None) + lineage])
}

impl Looks {
    /// Whether they compared two of these runs' configurations, on any of these seeds.
    fn concern(&self, runs: &[PlannedRun], seeds: &[u64]) -> bool {
        let was_seen = |run: &&PlannedRun| {
            let Some(seen) = self.runs.get(&name_of(&run.config, run.parent.as_ref())) else {
                return false;
            };
            // The old code may have come back, and its runs with it.
            let is_back = || {
                let folder = RunFolder::of_seed(run.folder.configuration(), self.seeds[0]);
                let plies = |stored: StoredRun| stored.metrics.get(seen.games, "plies");
                folder.read_as_it_is().ok().and_then(plies) == Some(seen.plies as f64)
            };
            !seen.is_superseded || is_back()
        };
        self.seeds.iter().any(|seed| seeds.contains(seed))
            && runs.iter().filter(was_seen).count() >= 2
    }
}

/// A fingerprint of some configurations, their lengths and how they are scored.
fn table(configurations: Vec<(&Config, &Measures)>, until: Option<&Until>) -> String {
    let metric = until.and_then(|it| it.metric.as_deref()).unwrap_or("");
    let named = metric.split_once('/').map(|(_, opponent)| opponent);
    let mut rows = Vec::new();
    for (config, measures) in configurations {
        let opponent = named.and_then(|name| measures.against(name));
        let opponent = opponent.or(measures.opponents.first());
        let matches =
            opponent.map(|it| (it.fingerprint.as_ref().unwrap_or(&it.name), it.final_games));
        let (key, games, plies) = (config.run_key(0, None), config.games, measures.look_ahead);
        rows.push(format!("{key} {games} {matches:?} {plies} {metric};"));
    }
    rows.sort();
    rows.dedup();
    files::fingerprint(rows)
}

impl PlanRecord {
    /// Its history, with the looks that its own runs have allowed since it was saved.
    pub(crate) fn looks_so_far(mut self, root: &Path) -> Vec<Looks> {
        if let Some(latest) = self.latest_looks(root)
            && !self.history.contains(&latest)
        {
            self.history.push(latest);
        }
        self.history
    }

    fn latest_looks(&self, root: &Path) -> Option<Looks> {
        let mut finals: Vec<&Entry> = self.configurations.iter().collect();
        finals.retain(|entry| entry.stage == Stage::Final);
        let is_whole = |&seed: &u64| finals.iter().all(|it| it.has_ended(&it.run(root, seed)));
        let seeds = self.final_seeds.iter().copied().take_while(is_whole);
        let seeds: Vec<u64> = seeds.collect();
        let mut sizes = self.looks.clone();
        sizes.insert(self.design.seeds.len());
        sizes.extend(self.first_design.iter().map(|first| first.seeds.len()));
        // One seed gives no interval, and one configuration no verdict.
        sizes.retain(|size| (2..=seeds.len()).contains(size) && finals.len() > 1);
        if sizes.is_empty() {
            return None;
        }
        let read = |entry: &&Entry| entry.run(root, seeds[0]).read_to_change().ok();
        let stored: Vec<StoredRun> = finals.iter().filter_map(read).collect();
        let mut runs = BTreeMap::new();
        for StoredRun { config, status, .. } in &stored {
            let seen = SeenRun {
                games: status.progress.games,
                plies: status.progress.plies,
                is_superseded: false,
            };
            runs.insert(name_of(config, status.parent.as_ref()), seen);
        }
        let scored = stored.iter().map(|run| (&run.config, &run.status.measures));
        Some(Looks {
            table: table(scored.collect(), self.until()),
            seeds,
            sizes,
            planned: self.looks.len(),
            runs,
        })
    }

    /// Other code is to train this run's configuration, and nobody has seen what that gives.
    pub(crate) fn supersede(&mut self, run: &StoredRun) {
        let name = name_of(&run.config, run.status.parent.as_ref());
        for looks in &mut self.history {
            if let Some(seen) = looks.runs.get_mut(&name) {
                seen.is_superseded = true;
            }
        }
    }

    /// Counts the earlier looks that concern the configurations of these runs, which have one seed
    /// and are in place.
    pub(crate) fn count_earlier_looks(&mut self, runs: &[PlannedRun]) {
        let mut earlier: Vec<&Looks> = self.history.iter().collect();
        earlier.retain(|looks| looks.concern(runs, &self.design.seeds));
        if self.design.until.is_some() || earlier.iter().any(|looks| looks.planned > 0) {
            let cause = "The experiment was changed after its scores had been looked at";
            self.set_earlier_looks(self.unplanned_looks(&earlier, runs), cause);
        } else {
            let sizes = self.looks_with_fewer_seeds(&earlier);
            let first = sizes.iter().min().unwrap_or(&0);
            let cause = format!("Seeds were added after the first {first} had been compared");
            self.set_earlier_looks(sizes.len(), &cause);
        }
    }

    /// Without `[until]`, each file is a question of its own, and only more seeds ask the same one
    /// again. Looks that came after the present seeds had first been compared cannot have led to
    /// them.
    fn looks_with_fewer_seeds(&self, earlier: &[&Looks]) -> HashSet<usize> {
        let now = self.design.seeds.len();
        let sizes = earlier.iter().flat_map(|looks| &looks.sizes).copied();
        let before = sizes.take_while(|&size| size != now);
        before.filter(|&size| size < now).collect()
    }

    /// The looks that were taken and are not among those now planned. A correction never gets
    /// smaller than it was.
    fn unplanned_looks(&self, earlier: &[&Looks], runs: &[PlannedRun]) -> usize {
        let scored = runs.iter().map(|run| (&run.config, &run.measures));
        let now = table(scored.collect(), self.until());
        let is_planned = |size| self.looks.contains(&size) || size == self.design.seeds.len();
        let mut unplanned = HashSet::new();
        for looks in earlier {
            for &size in &looks.sizes {
                if looks.table != now || !is_planned(size) {
                    unplanned.insert((&looks.table, size));
                }
            }
        }
        let most_planned = earlier.iter().map(|looks| looks.planned).max().unwrap_or(0);
        let no_longer_planned = most_planned.saturating_sub(self.looks.len().max(1));
        unplanned.len().max(no_longer_planned)
    }
}
