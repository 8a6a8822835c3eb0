//! Who takes part in a tournament: the players that were named, or a run's checkpoints.

use std::path::{Path, PathBuf};

use tdlab_core::Result;
use tdlab_core::error::refuse;
use tdlab_experiment::{RunFolder, State, StoredRun};
use tdlab_play::names::split_suffix;
use tdlab_report::thousands;

use super::seeds::finished_runs;
use super::warnings::Warnings;
use crate::terminal::paths::{mirrored_in_plots, runs_meant};

const USUAL_CHECKPOINTS: usize = 10;

pub struct Entrants {
    /// The players of each tournament. A configuration has one tournament for each seed.
    pub fields: Vec<Vec<String>>,
    pub history: Option<History>,
}

/// What is known of players that are the checkpoints of a run, or of each seed of a configuration.
pub struct History {
    /// The training games of each, rising.
    pub games: Vec<u64>,
    pub seeds: Vec<u64>,
    pub figure: PathBuf,
}

impl Entrants {
    /// One name alone is a folder, of whose checkpoints at most `most` take part.
    pub fn new(names: &[String], most: Option<usize>, warnings: &mut Warnings) -> Result<Self> {
        let [name] = names else {
            if most.is_some() {
                refuse!("--checkpoints is for one folder alone, and these are several players");
            }
            warnings.add_for_players(names);
            return Ok(Self {
                fields: vec![names.to_vec()],
                history: None,
            });
        };
        let (folder, plies) = split_suffix(name.trim());
        let suffix = plies.map_or(String::new(), |plies| format!("@{plies}"));
        let runs = runs_in(&runs_meant(Path::new(folder))?, warnings)?;
        let games = spread(
            shared_checkpoints(&runs)?,
            most.unwrap_or(USUAL_CHECKPOINTS),
        );
        if games.len() < 2 {
            refuse!(
                "{folder}: a tournament needs two checkpoints that every run here has kept; \
                 see `evaluation.every` and `output.keep_checkpoints`"
            );
        }
        let field = |run: &StoredRun| {
            let paths = games.iter().map(|&games| run.folder.checkpoint_path(games));
            Vec::from_iter(paths.map(|path| format!("{}{suffix}", path.display())))
        };
        let elsewhere = || Path::new("plots").join(&runs[0].experiment);
        let in_full = || mirrored_in_plots(&Path::new(folder).canonicalize().ok()?);
        let plots = mirrored_in_plots(Path::new(folder)).or_else(in_full);
        let plots = plots.unwrap_or_else(elsewhere);
        Ok(Self {
            fields: runs.iter().map(field).collect(),
            history: Some(History {
                games,
                seeds: runs.iter().map(|run| run.seed).collect(),
                figure: plots.join(format!("cross-table{suffix}.png")),
            }),
        })
    }
}

fn runs_in(path: &Path, warnings: &mut Warnings) -> Result<Vec<StoredRun>> {
    let (run, name) = (RunFolder::new(path.into()), path.to_string_lossy());
    if path.is_dir() && run.has_run()? {
        let run = run.read()?;
        if run.status.state != State::Finished {
            let games = thousands(run.status.progress.games);
            let end = match run.status.state {
                State::Diverged => "diverged",
                _ => "is unfinished",
            };
            warnings.add(format!("The run {name} {end}, after {games} games."));
        }
        return Ok(vec![run]);
    }
    if let Some(runs) = finished_runs(&name, warnings)? {
        return Ok(runs);
    }
    let mut below = RunFolder::find_all(path).into_iter().flatten();
    match below.next().filter(|_| path.is_dir()) {
        Some(run) => refuse!(
            "{name}: name one configuration or run in it, such as {}",
            run.configuration().display()
        ),
        None => refuse!(
            "`{name}` is not the folder of a run or a configuration; give that, or two or more \
             players"
        ),
    }
}

/// Random first weights lose nearly every game, so they play only if there is little else.
fn shared_checkpoints(runs: &[StoredRun]) -> Result<Vec<u64>> {
    let mut shared = runs[0].folder.checkpoints()?;
    for run in runs {
        let kept = run.folder.checkpoints()?;
        shared.retain(|&games| kept.contains(&games) && run.metrics.has_row(games));
    }
    if shared.len() > 2 && runs[0].config.start_from.is_none() {
        shared.retain(|&games| games > 0);
    }
    Ok(shared)
}

/// The first, the last, and others evenly between them.
fn spread(all: Vec<u64>, most: usize) -> Vec<u64> {
    if all.len() <= most {
        return all;
    }
    let place = |step: usize| (step * (all.len() - 1) + (most - 1) / 2) / (most - 1);
    (0..most).map(|step| all[place(step)]).collect()
}
