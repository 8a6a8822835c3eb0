//! How often an experiment's scores have been looked at. Each look is another chance of a false
//! claim, so the verdicts are corrected for all of them, whatever the file says now.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};
use tdlab_core::files;

use super::measures::Measures;
use super::parent::Parent;
use super::status::Progress;
use super::until::Until;
use super::{Config, Entry, PlanRecord, PlannedRun, RunFolder, Stage, StoredRun};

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
    /// Each configuration's run of the first seed, under [`name_of`] that configuration.
    runs: BTreeMap<String, SeenRun>,
}

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
struct SeenRun {
    games: u64,
    plies: u64,
    /// Whether its configuration has been set aside since, for other code to train.
    is_superseded: bool,
}

/// The same under any label and for any length, since runs of one seed share their luck however
/// long they are.
fn name_of(config: &Config, parent: Option<&Parent>) -> String {
    let key = Config {
        games: 1,
        ..config.clone()
    }
    .run_key(0, None);
    files::fingerprint(
        [&key]
            .into_iter()
            .chain(parent.map(|parent| &parent.lineage)),
    )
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
                let stored =
                    RunFolder::of_seed(run.folder.configuration(), self.seeds[0]).read_as_it_is();
                stored.is_ok_and(|stored| {
                    stored.metrics.get(seen.games, "plies") == Some(seen.plies as f64)
                })
            };
            !seen.is_superseded || is_back()
        };
        self.seeds.iter().any(|seed| seeds.contains(seed))
            && runs.iter().filter(was_seen).count() >= 2
    }
}

fn table<'a>(
    configurations: impl Iterator<Item = (&'a Config, &'a Measures)>,
    until: Option<&Until>,
) -> String {
    let metric = until
        .and_then(|until| until.metric.as_deref())
        .unwrap_or_default();
    let row = |(config, measures): (&Config, &Measures)| {
        let named = metric
            .split_once('/')
            .and_then(|(_, opponent)| measures.against(opponent));
        let opponent = named.or(measures.opponents.first());
        let matches =
            opponent.map(|it| (it.fingerprint.as_ref().unwrap_or(&it.name), it.final_games));
        format!(
            "{} {} {matches:?} {} {metric};",
            config.run_key(0, None),
            config.games,
            measures.look_ahead
        )
    };
    files::fingerprint(configurations.map(row).collect::<BTreeSet<_>>())
}

impl PlanRecord {
    /// Its history, with the looks that its own runs have allowed since it was saved.
    pub(super) fn looks_so_far(mut self, root: &Path) -> Vec<Looks> {
        let latest = self
            .latest_looks(root)
            .filter(|latest| !self.history.contains(latest));
        self.history.extend(latest);
        self.history
    }

    fn latest_looks(&self, root: &Path) -> Option<Looks> {
        let finals: Vec<&Entry> = self
            .configurations
            .iter()
            .filter(|entry| entry.stage == Stage::Final)
            .collect();
        let folder = |entry: &Entry, seed: u64| RunFolder::of_seed(&root.join(&entry.folder), seed);
        let is_whole = |&&seed: &&u64| {
            finals
                .iter()
                .all(|entry| entry.has_ended(&folder(entry, seed)))
        };
        let seeds: Vec<u64> = self
            .final_seeds
            .iter()
            .take_while(is_whole)
            .copied()
            .collect();
        let mut sizes = self.looks.clone();
        sizes.insert(self.design.seeds.len());
        sizes.extend(self.first_design.iter().map(|first| first.seeds.len()));
        // One seed gives no interval, and one configuration no verdict.
        sizes.retain(|size| (2..=seeds.len()).contains(size) && finals.len() > 1);
        let first_seed = *seeds.first().filter(|_| !sizes.is_empty())?;
        let runs: Vec<StoredRun> = finals
            .iter()
            .filter_map(|entry| folder(entry, first_seed).read().ok())
            .collect();
        let seen = |run: &StoredRun| {
            let Progress { games, plies, .. } = run.status.progress;
            (
                name_of(&run.config, run.status.parent.as_ref()),
                SeenRun {
                    games,
                    plies,
                    is_superseded: false,
                },
            )
        };
        Some(Looks {
            table: table(
                runs.iter().map(|run| (&run.config, &run.status.measures)),
                self.design.until.as_ref(),
            ),
            seeds,
            sizes,
            planned: self.looks.len(),
            runs: runs.iter().map(seen).collect(),
        })
    }

    /// Other code is to train this run's configuration, and nobody has seen what that gives.
    pub(super) fn supersede(&mut self, run: &StoredRun) {
        let name = name_of(&run.config, run.status.parent.as_ref());
        for seen in self
            .history
            .iter_mut()
            .filter_map(|looks| looks.runs.get_mut(&name))
        {
            seen.is_superseded = true;
        }
    }

    /// Counts the earlier looks that concern the configurations of these runs, which have one seed
    /// and are in place.
    pub(super) fn count_earlier_looks(&mut self, runs: &[PlannedRun]) {
        let earlier: Vec<&Looks> = self
            .history
            .iter()
            .filter(|looks| looks.concern(runs, &self.design.seeds))
            .collect();
        if self.design.until.is_some() || earlier.iter().any(|looks| looks.planned > 0) {
            let count = self.unplanned_looks(&earlier, runs);
            self.set_earlier_looks(
                count,
                "The experiment was changed after its scores had been looked at",
            );
        } else {
            let sizes = self.looks_with_fewer_seeds(&earlier);
            let first = sizes.first().unwrap_or(&0);
            self.set_earlier_looks(
                sizes.len(),
                &format!("Seeds were added after the first {first} had been compared"),
            );
        }
    }

    /// Without `[until]`, each file is a question of its own, and only more seeds ask the same one
    /// again. Looks that came after the present seeds had first been compared cannot have led to
    /// them.
    fn looks_with_fewer_seeds(&self, earlier: &[&Looks]) -> BTreeSet<usize> {
        let now = self.design.seeds.len();
        let sizes = earlier.iter().flat_map(|looks| &looks.sizes).copied();
        sizes
            .take_while(|&size| size != now)
            .filter(|&size| size < now)
            .collect()
    }

    /// The looks that were taken and are not among those now planned. A correction never gets
    /// smaller than it was.
    fn unplanned_looks(&self, earlier: &[&Looks], runs: &[PlannedRun]) -> usize {
        let now = table(
            runs.iter().map(|run| (&run.config, &run.measures)),
            self.until(),
        );
        let is_planned = |size| self.looks.contains(&size) || size == self.design.seeds.len();
        let taken = earlier
            .iter()
            .flat_map(|looks| looks.sizes.iter().map(|&size| (&looks.table, size)));
        let unplanned: BTreeSet<_> = taken
            .filter(|&(table, size)| *table != now || !is_planned(size))
            .collect();
        let most_planned = earlier.iter().map(|looks| looks.planned).max().unwrap_or(0);
        unplanned
            .len()
            .max(most_planned.saturating_sub(self.looks.len().max(1)))
    }

    pub(super) fn set_earlier_looks(&mut self, count: usize, cause: &str) {
        self.earlier_looks = count;
        let news = format!(
            "{cause}, so the verdicts are corrected for {} looks in all.",
            self.all_looks()
        );
        self.design_warnings = Vec::from_iter((count > 0).then_some(news));
    }

    pub fn all_looks(&self) -> usize {
        self.looks.len().max(1) + self.earlier_looks
    }
}
