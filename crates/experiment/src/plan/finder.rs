//! Finding runs by what they are, since a folder's name is only a label. Nothing here writes.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use tdlab_core::{Error, Result, stop};
use tdlab_games::GameKind;
use tdlab_net::Device;
use tdlab_net::fingerprints::untrusted;

use super::arrangement::{Arrangement, Displaced};
use super::planned_run::PlannedRun;
use super::{difference, inspection};
use crate::measure::code::Code;
use crate::measure::{code, rescoring};
use crate::store::folder::RunFolder;
use crate::store::lock;
use crate::store::stored_run::StoredRun;

/// How many of a configuration's other seeds are looked at, beside those that are planned just now.
#[derive(Clone, Copy, PartialEq)]
pub enum OtherSeeds {
    All,
    /// Enough where they have all been examined together before.
    One,
}

/// Works out what some planned runs need, for this program and device.
pub struct Finder<'a> {
    game: &'a GameKind,
    device: Device,
    runs: &'a [PlannedRun],
    /// What lies in their places. A folder that cannot be read stays, to be refused as damaged.
    in_place: HashMap<usize, StoredRun>,
    pub arrangement: Arrangement,
}

impl<'a> Finder<'a> {
    /// Looks into the planned configurations' own folders, and nowhere else.
    pub fn new(
        game: &'a GameKind,
        device: Device,
        runs: &'a [PlannedRun],
        others: OtherSeeds,
    ) -> Result<Self> {
        let mut finder = Self {
            game,
            device,
            runs,
            in_place: HashMap::new(),
            arrangement: Arrangement::default(),
        };
        let mut by_configuration: BTreeMap<&Path, Vec<&PlannedRun>> = BTreeMap::new();
        for run in runs {
            let seeds = by_configuration.entry(run.folder.configuration());
            seeds.or_default().push(run);
        }
        for seeds in by_configuration.values() {
            finder.examine(seeds, others)?;
        }
        stop::check()?;
        Ok(finder)
    }

    /// Sorts what lies in one configuration's folder into what stays and what is in the way.
    fn examine(&mut self, runs: &[&PlannedRun], others: OtherSeeds) -> Result<()> {
        let configuration = runs[0].folder.configuration();
        let mut found = Vec::new();
        for run in runs {
            if let Ok(stored) = inspection::read(run) {
                let reason = difference::from_run(&stored, run);
                let index = Some(run.index);
                found.push(Occupant {
                    run: stored,
                    index,
                    reason,
                });
            }
        }
        let mut other_seeds = match others {
            OtherSeeds::All => RunFolder::seeds_in(configuration)?,
            OtherSeeds::One => RunFolder::any_seed_in(configuration).into_iter().collect(),
        };
        let planned: HashSet<&Path> = runs.iter().map(|run| &*run.folder.path).collect();
        other_seeds.retain(|folder| !planned.contains(&*folder.path));
        for stored in read_all(&other_seeds) {
            let reason = difference::from_configuration(&stored, runs[0]);
            found.push(Occupant {
                run: stored,
                index: None,
                reason,
            });
        }
        let staying = found.iter().filter(|occupant| occupant.reason.is_none());
        let changed = self.changed_part(&Vec::from_iter(staying.map(|occupant| &occupant.run)))?;
        let changed = changed.map(|part| format!("{part} has changed"));
        for Occupant { run, index, reason } in found {
            // With the right settings, only its code can put it in the way.
            let has_other_code = reason.is_none();
            if let Some(reason) = reason.or(changed.clone()) {
                self.displace(run, reason, has_other_code);
            } else if let Some(index) = index {
                if run.folder.has_config() {
                    self.note_if_outdated(&run, &run.folder);
                }
                self.in_place.insert(index, run);
            }
        }
        Ok(())
    }

    fn displace(&mut self, run: StoredRun, reason: String, has_other_code: bool) {
        self.arrangement.displaced.push(Displaced {
            run,
            reason,
            has_other_code,
        });
    }

    fn note_if_outdated(&mut self, stored: &StoredRun, planned_folder: &RunFolder) {
        let mut changed = code::changed_metrics(self.game, stored, &|_| true);
        changed.extend(rescoring::changed_matches(self.game, stored));
        if !changed.is_empty() {
            let outdated = &mut self.arrangement.outdated;
            outdated.insert(planned_folder.path.clone(), changed);
        }
    }

    fn changed_part(&self, seeds: &[&StoredRun]) -> Result<Option<String>> {
        let code = code::examine(self.game, seeds, Some(self.device));
        // A signal cuts the parts' work short, which is no change of theirs.
        stop::check()?;
        match code {
            Code::Same => Ok(None),
            // Runs that have trained nothing are tried again anyway, and then say what is wrong.
            Code::Unknown(_) if seeds.iter().all(|run| run.metrics.rows.is_empty()) => Ok(None),
            Code::Unknown(cause) => {
                let folder = seeds[0].folder.configuration().display();
                let problem = format!("the code of {folder} cannot be checked: {cause}");
                Err(Error::Failed(problem))
            }
            Code::Changed(part) => Ok(Some(part)),
            Code::Unproven(part) => Err(untrusted(seeds[0].folder.configuration(), &part)),
        }
    }

    /// Looks in the rest of the experiment's folder for the runs that are not in their places, or
    /// are shorter there than planned. Of several copies, the one that has come furthest is taken.
    pub fn fetch_from(&mut self, root: &Path) -> Result<()> {
        let displaced = self.arrangement.displaced_paths();
        let mut wanted = Vec::new();
        for run in self.runs {
            let is_wanted = match self.in_place.get(&run.index) {
                Some(stored) => stored.config.games < run.config.games,
                None => displaced.contains(&*run.folder.path) || !run.folder.has_run()?,
            };
            if is_wanted {
                wanted.push(run);
            }
        }
        let mut spares = self.spares(root, &wanted)?;
        let mut is_of_this_code = HashMap::new();
        for run in wanted {
            let Some(spares) = spares.get_mut(&run.config.run_key(run.seed, None)) else {
                continue;
            };
            let shorter = self.in_place.remove(&run.index);
            let played = shorter.as_ref().map(|it| it.status.progress.games);
            for (place, spare) in spares.iter().enumerate() {
                if Some(spare.status.progress.games) <= played || !can_become(spare, run) {
                    continue;
                }
                let source = spare.folder.configuration().to_owned();
                if !is_of_this_code.contains_key(&source) {
                    is_of_this_code.insert(source.clone(), self.is_of_this_code(&source, run)?);
                }
                if is_of_this_code[&source] {
                    let spare = spares.remove(place);
                    self.note_if_outdated(&spare, &run.folder);
                    let fetched = &mut self.arrangement.fetched;
                    fetched.insert(run.folder.path.clone(), spare.folder.path);
                    if let Some(shorter) = shorter {
                        self.displace(shorter, "a longer copy was found".into(), false);
                    }
                    break;
                }
            }
        }
        stop::check()
    }

    /// The runs that are in the way, and those outside the planned configurations' folders that
    /// have a wanted seed. They are listed by their keys, the longest first.
    fn spares(
        &self,
        root: &Path,
        wanted: &[&PlannedRun],
    ) -> Result<HashMap<String, Vec<StoredRun>>> {
        let mut by_key: HashMap<String, Vec<StoredRun>> = HashMap::new();
        if wanted.is_empty() {
            return Ok(by_key);
        }
        let seeds: HashSet<u64> = wanted.iter().map(|run| run.seed).collect();
        let is_wanted = |seed| seeds.contains(&seed);
        let planned = self.runs.iter().map(|run| run.folder.configuration());
        let planned: HashSet<&Path> = planned.collect();
        let mut folders = Vec::new();
        for configuration in RunFolder::configurations_in(root)? {
            if !planned.contains(&*configuration) {
                folders.extend(RunFolder::seeds_in(&configuration).unwrap_or_default());
            }
        }
        folders.retain(|folder| RunFolder::seed_in_name(&folder.path).is_some_and(is_wanted));
        let mut spares = read_all(&folders);
        for displaced in &self.arrangement.displaced {
            if !displaced.has_other_code {
                spares.push(displaced.run.clone());
            }
        }
        for spare in spares {
            let key = spare.config.run_key(spare.seed, None);
            let games = spare.status.progress.games;
            let copies = by_key.entry(key).or_default();
            let place = copies.partition_point(|copy| copy.status.progress.games >= games);
            copies.insert(place, spare);
        }
        Ok(by_key)
    }

    /// Whether the runs in a folder that have the planned one's settings were trained by this code.
    fn is_of_this_code(&self, configuration: &Path, run: &PlannedRun) -> Result<bool> {
        let mut seeds = read_all(&RunFolder::seeds_in(configuration)?);
        seeds.retain(|seed| difference::from_configuration(seed, run).is_none());
        Ok(self.changed_part(&Vec::from_iter(&seeds))?.is_none())
    }
}

/// Those that can be read.
fn read_all(folders: &[RunFolder]) -> Vec<StoredRun> {
    folders.iter().flat_map(RunFolder::read_as_it_is).collect()
}

/// A thinned run will not do if it is to be scored at a rung where it has no checkpoint any more.
fn can_become(spare: &StoredRun, run: &PlannedRun) -> bool {
    let can_be_scored =
        |&rung: &u64| !spare.metrics.has_row(rung) || spare.folder.checkpoint_path(rung).exists();
    !lock::is_held(&spare.folder.path)
        && inspection::inspect(&run.in_folder(spare.folder.clone())).is_ok()
        && (spare.status.measures.include(&run.measures) || run.rungs.iter().all(can_be_scored))
}

/// A stored run in a configuration's folder.
struct Occupant {
    run: StoredRun,
    /// The number of the run that is planned where it lies, if one is.
    index: Option<usize>,
    /// Why its settings are not the planned ones.
    reason: Option<String>,
}
