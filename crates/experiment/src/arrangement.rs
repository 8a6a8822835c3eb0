//! Finding runs by what they are, and moving them to the folders that the plan gives them.
//!
//! A folder's name is only a label. Whatever lies in a planned run's place and is not that run
//! moves to `set-aside/`, from where a later plan can fetch it back. Nothing is deleted.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use tdlab_core::error::refuse;
use tdlab_core::{Error, Result, stop};
use tdlab_games::GameKind;
use tdlab_net::Device;
use tdlab_net::fingerprints::untrusted;

use super::code::Code;
use super::folder::SET_ASIDE;
use super::{PlannedRun, RunFolder, StoredRun, code, difference, inspection, lock, rescoring};

/// How many of a configuration's other seeds are looked at, beside those that are planned just now.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum OtherSeeds {
    All,
    /// Enough where they have all been examined together before.
    One,
}

/// What must be done before some planned runs can be trained or counted.
#[derive(Default)]
pub(super) struct Arrangement {
    /// The runs that are in the way, and why each is not the planned one.
    displaced: Vec<Displaced>,
    /// From a planned folder to where its run lies now.
    fetched: BTreeMap<PathBuf, PathBuf>,
    /// For a planned folder, the metrics and the opponents whose code has changed.
    outdated: BTreeMap<PathBuf, Vec<String>>,
}

struct Displaced {
    run: StoredRun,
    reason: String,
    /// If not, another of the planned configurations may want it.
    has_other_code: bool,
}

/// Where, and for what program and device, runs are looked for.
pub(super) struct Finder<'a> {
    pub game: &'a GameKind,
    pub root: &'a Path,
    pub device: Device,
}

impl Finder<'_> {
    /// Looks into the planned configurations' own folders, and nowhere else.
    pub fn in_place(&self, runs: &[PlannedRun], others: OtherSeeds) -> Result<Arrangement> {
        let mut by_configuration: BTreeMap<&Path, Vec<&PlannedRun>> = BTreeMap::new();
        for run in runs {
            by_configuration
                .entry(run.folder.configuration())
                .or_default()
                .push(run);
        }
        let mut arrangement = Arrangement::default();
        for seeds in by_configuration.values() {
            arrangement
                .displaced
                .extend(self.in_the_way(seeds, others)?);
        }
        arrangement.outdated = self.outdated(runs, &arrangement, |_| true)?;
        Ok(arrangement)
    }

    /// The same, and then looks for the missing runs in the rest of the experiment's folder.
    pub fn anywhere(&self, runs: &[PlannedRun], others: OtherSeeds) -> Result<Arrangement> {
        let mut arrangement = self.in_place(runs, others)?;
        self.fetch(runs, &mut arrangement)?;
        let is_fetched = |run: &PlannedRun| arrangement.fetched.contains_key(&run.folder.path);
        let outdated = self.outdated(runs, &arrangement, is_fetched)?;
        arrangement.outdated.extend(outdated);
        Ok(arrangement)
    }

    /// `runs` are of one configuration. A folder that cannot be read stays, to be refused as
    /// damaged.
    fn in_the_way(&self, runs: &[&PlannedRun], others: OtherSeeds) -> Result<Vec<Displaced>> {
        let configuration = runs[0].folder.configuration();
        let mut found: Vec<(StoredRun, Option<String>)> = Vec::new();
        for run in runs {
            if let Ok(stored) = inspection::read(run) {
                let reason = difference::from_run(&stored, run);
                found.push((stored, reason));
            }
        }
        let other_seeds = match others {
            OtherSeeds::All => RunFolder::seeds_in(configuration)?,
            OtherSeeds::One => RunFolder::any_seed_in(configuration).into_iter().collect(),
        };
        let planned: HashSet<&Path> = runs.iter().map(|run| &*run.folder.path).collect();
        for folder in other_seeds
            .iter()
            .filter(|folder| !planned.contains(&*folder.path))
        {
            if let Ok(stored) = folder.read_as_it_is() {
                let reason = difference::from_configuration(&stored, runs[0]);
                found.push((stored, reason));
            }
        }
        let staying: Vec<&StoredRun> = found
            .iter()
            .filter(|(_, reason)| reason.is_none())
            .map(|(stored, _)| stored)
            .collect();
        let changed = self.changed_part(&staying)?;
        let displaced = found
            .into_iter()
            .filter_map(|(run, reason)| match (reason, &changed) {
                (Some(reason), _) => Some(Displaced {
                    run,
                    reason,
                    has_other_code: false,
                }),
                (None, Some(part)) => Some(Displaced {
                    run,
                    reason: format!("{part} has changed"),
                    has_other_code: true,
                }),
                (None, None) => None,
            });
        Ok(displaced.collect())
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
                Err(Error::Failed(format!(
                    "the code of {folder} cannot be checked: {cause}"
                )))
            }
            Code::Changed(part) => Ok(Some(part)),
            Code::Unproven(part) => Err(untrusted(seeds[0].folder.configuration(), &part)),
        }
    }

    /// The planned runs that are not in their places, and those that are shorter there than
    /// planned, with what is there.
    fn wanted<'r>(
        runs: &'r [PlannedRun],
        arrangement: &Arrangement,
    ) -> Result<Vec<(&'r PlannedRun, Option<StoredRun>)>> {
        let displaced = arrangement.displaced_paths();
        let mut wanted = Vec::new();
        for run in runs {
            if displaced.contains(&*run.folder.path) || !run.folder.has_run()? {
                wanted.push((run, None));
            } else if let Ok(stored) = inspection::read(run)
                && stored.config.games < run.config.games
            {
                wanted.push((run, Some(stored)));
            }
        }
        Ok(wanted)
    }

    /// Of several copies of a run, the one that has come furthest is taken.
    fn fetch(&self, runs: &[PlannedRun], arrangement: &mut Arrangement) -> Result<()> {
        let wanted = Self::wanted(runs, arrangement)?;
        let mut spares = self.spares(runs, &wanted.iter().map(|(run, _)| run.seed).collect())?;
        spares.extend(
            arrangement
                .displaced
                .iter()
                .filter(|it| !it.has_other_code)
                .map(|it| it.run.clone()),
        );
        spares.sort_by_key(|spare| Reverse(spare.status.progress.games));
        let mut by_settings: HashMap<String, Vec<StoredRun>> = HashMap::new();
        for spare in spares {
            by_settings
                .entry(spare.config.run_key(spare.seed, None))
                .or_default()
                .push(spare);
        }

        let mut is_of_this_code = HashMap::new();
        for (run, shorter) in wanted {
            let Some(spares) = by_settings.get_mut(&run.config.run_key(run.seed, None)) else {
                continue;
            };
            let played = shorter
                .as_ref()
                .map(|shorter| shorter.status.progress.games);
            for (place, spare) in spares.iter().enumerate() {
                if Some(spare.status.progress.games) <= played || !can_become(spare, run) {
                    continue;
                }
                let source = spare.folder.configuration().to_owned();
                if !is_of_this_code.contains_key(&source) {
                    is_of_this_code.insert(source.clone(), self.is_of_this_code(&source, run)?);
                }
                if is_of_this_code[&source] {
                    arrangement
                        .fetched
                        .insert(run.folder.path.clone(), spares.remove(place).folder.path);
                    let reason = "a longer copy was found".to_owned();
                    arrangement.displaced.extend(shorter.map(|run| Displaced {
                        run,
                        reason,
                        has_other_code: false,
                    }));
                    break;
                }
            }
        }
        Ok(())
    }

    /// The runs outside the planned configurations' folders that have one of these seeds.
    fn spares(&self, runs: &[PlannedRun], seeds: &HashSet<u64>) -> Result<Vec<StoredRun>> {
        let planned: HashSet<&Path> = runs.iter().map(|run| run.folder.configuration()).collect();
        let mut spares = Vec::new();
        if seeds.is_empty() {
            return Ok(spares);
        }
        for configuration in RunFolder::configurations_in(self.root)? {
            if !planned.contains(&*configuration) {
                let mut folders = RunFolder::seeds_in(&configuration).unwrap_or_default();
                folders.retain(|folder| {
                    RunFolder::seed_in_name(&folder.path).is_some_and(|seed| seeds.contains(&seed))
                });
                spares.extend(
                    folders
                        .iter()
                        .filter_map(|folder| folder.read_as_it_is().ok()),
                );
            }
        }
        Ok(spares)
    }

    /// Whether the runs in a folder that have the planned one's settings were trained by this code.
    fn is_of_this_code(&self, configuration: &Path, run: &PlannedRun) -> Result<bool> {
        let stored = RunFolder::seeds_in(configuration)?
            .into_iter()
            .filter_map(|folder| folder.read_as_it_is().ok());
        let seeds: Vec<StoredRun> = stored
            .filter(|seed| difference::from_configuration(seed, run).is_none())
            .collect();
        Ok(self
            .changed_part(&seeds.iter().collect::<Vec<_>>())?
            .is_none())
    }

    fn outdated(
        &self,
        runs: &[PlannedRun],
        arrangement: &Arrangement,
        is_wanted: impl Fn(&PlannedRun) -> bool,
    ) -> Result<BTreeMap<PathBuf, Vec<String>>> {
        let present = arrangement.present_folders(runs);
        let changes = runs
            .iter()
            .zip(present)
            .filter(|(run, _)| is_wanted(run))
            .filter_map(|(run, folder)| {
                let stored = folder?.read_as_it_is().ok()?;
                let mut changed = code::changed_metrics(self.game, &stored, &|_| true);
                changed.extend(rescoring::changed_matches(self.game, &stored));
                (!changed.is_empty()).then(|| (run.folder.path.clone(), changed))
            });
        let outdated = changes.collect();
        stop::check().map(|()| outdated)
    }
}

/// A thinned run will not do if it is to be scored at a rung where it has no checkpoint any more.
fn can_become(spare: &StoredRun, run: &PlannedRun) -> bool {
    let can_be_scored =
        |&rung: &u64| !spare.metrics.has_row(rung) || spare.folder.checkpoint_path(rung).exists();
    !lock::is_held(&spare.folder.path)
        && inspection::inspect(&PlannedRun {
            folder: spare.folder.clone(),
            ..run.clone()
        })
        .is_ok()
        && (spare.status.measures.include(&run.measures) || run.rungs.iter().all(can_be_scored))
}

impl Arrangement {
    pub fn is_empty(&self) -> bool {
        self.displaced.is_empty() && self.fetched.is_empty() && self.outdated.is_empty()
    }

    fn displaced_paths(&self) -> HashSet<&Path> {
        self.displaced
            .iter()
            .map(|displaced| &*displaced.run.folder.path)
            .collect()
    }

    /// Where each planned run lies before anything has moved. `None` if another run has its place.
    pub fn present_folders(&self, runs: &[PlannedRun]) -> Vec<Option<RunFolder>> {
        let displaced = self.displaced_paths();
        let present = |run: &PlannedRun| match self.fetched.get(&run.folder.path) {
            Some(source) => Some(RunFolder::new(source.clone())),
            None => (!displaced.contains(&*run.folder.path)).then(|| run.folder.clone()),
        };
        runs.iter().map(present).collect()
    }

    pub fn runs_of_other_code(&self) -> impl Iterator<Item = &StoredRun> {
        self.displaced
            .iter()
            .filter(|displaced| displaced.has_other_code)
            .map(|displaced| &displaced.run)
    }

    pub fn is_to_be_measured_again(&self, run: &PlannedRun) -> bool {
        self.outdated.contains_key(&run.folder.path)
    }

    /// What happens, and why, in a sentence for each cause.
    pub fn news(&self, root: &Path) -> Vec<String> {
        const MOST_REASONS: usize = 5;
        let runs = |count: usize| {
            if count == 1 {
                "1 run".into()
            } else {
                format!("{count} runs")
            }
        };
        let sources: HashSet<&PathBuf> = self.fetched.values().collect();
        let mut reasons: BTreeMap<&str, usize> = BTreeMap::new();
        for Displaced { run, reason, .. } in &self.displaced {
            if !sources.contains(&run.folder.path) {
                *reasons.entry(reason).or_default() += 1;
            }
        }
        let aside = free_folder(root);
        let moving = |(reason, count)| {
            format!(
                "Setting {} aside in {}, since {reason}.",
                runs(count),
                aside.display()
            )
        };
        let mut news: Vec<String> = reasons.into_iter().map(moving).collect();
        if news.len() > MOST_REASONS {
            let more = news.drain(MOST_REASONS..).count();
            news.push(format!(
                "Setting more aside there, for {more} other reasons."
            ));
        }
        if !self.fetched.is_empty() {
            news.push(format!(
                "Taking {} of this plan from other folders of the experiment.",
                runs(self.fetched.len())
            ));
        }
        for name in self.outdated.values().flatten().collect::<BTreeSet<_>>() {
            news.push(format!(
                "The code behind `{name}` has changed, so its stored values are measured again."
            ));
        }
        news
    }

    /// The caller holds the experiment's lock.
    pub fn carry_out(&self, root: &Path) -> Result<()> {
        if let Some(busy) = self
            .displaced
            .iter()
            .find(|displaced| lock::is_held(&displaced.run.folder.path))
        {
            let (path, reason) = (busy.run.folder.path.display(), &busy.reason);
            refuse!(
                "another process is training {path}, which is not the run planned there, since {reason}"
            );
        }
        let aside = free_folder(root);
        let mut moved = HashMap::new();
        for path in self.displaced_paths() {
            let to = aside.join(
                path.strip_prefix(root)
                    .expect("planned folders are in the experiment's"),
            );
            move_run(path, &to, root)?;
            moved.insert(path, to);
        }
        for (to, from) in &self.fetched {
            move_run(moved.get(&**from).unwrap_or(from), to, root)?;
        }
        for (path, names) in &self.outdated {
            let _lock = lock::take(path)?;
            rescoring::forget(&mut RunFolder::new(path.clone()).read_as_it_is()?, names)?;
        }
        Ok(())
    }
}

/// Runs that are set aside together share a numbered folder.
fn free_folder(root: &Path) -> PathBuf {
    let mut folders = (1_u64..).map(|number| root.join(SET_ASIDE).join(number.to_string()));
    folders
        .find(|folder| !folder.exists())
        .expect("some number is free")
}

/// Also removes the folders that this leaves empty.
fn move_run(from: &Path, to: &Path, root: &Path) -> Result<()> {
    let rename = || {
        fs::create_dir_all(to.parent().unwrap_or(root))?;
        // A run that never began may have left its lock, and its settings.
        if to.exists() {
            for name in [lock::LOCK, super::folder::CONFIG] {
                fs::remove_file(to.join(name)).ok();
            }
            fs::remove_dir(to)?;
        }
        fs::rename(from, to)
    };
    rename().map_err(Error::writing(to))?;
    for folder in from
        .ancestors()
        .skip(1)
        .take_while(|&folder| folder != root)
    {
        fs::remove_dir(folder).ok();
    }
    Ok(())
}
