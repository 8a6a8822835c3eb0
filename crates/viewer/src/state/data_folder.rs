//! The opponent that the user has trained, and what players are called.

use std::path::{Path, PathBuf};

use tdlab_core::files;
use tdlab_experiment::RunFolder;
use tdlab_net::checkpoint::fingerprint;

use super::RunEntry;

const OPPONENT: &str = "your-ai.safetensors";

/// One game's part of the user's data folder.
#[derive(Clone)]
pub struct DataFolder {
    pub folder: PathBuf,
}

impl DataFolder {
    pub fn for_game(game: &str) -> Self {
        let folder = crate::library::data_folder().join(game);
        Self { folder }
    }

    pub fn opponent_path(&self) -> PathBuf {
        self.folder.join(OPPONENT)
    }

    /// The trained opponent as a player's name, if there is one.
    pub fn opponent(&self) -> Option<String> {
        let path = self.opponent_path();
        path.exists().then(|| path.to_string_lossy().into_owned())
    }

    /// The trained opponent's score, from the run that has its weights.
    pub fn opponent_standing(&self, game: &str) -> Option<String> {
        let weights = fingerprint(&self.opponent_path()).ok()?;
        let has_them =
            |entry: &&RunEntry| fingerprint(&entry.run.folder.path).is_ok_and(|own| own == weights);
        self.trained(game).iter().find(has_them)?.standing()
    }

    /// The runs that the user has trained, oldest first.
    pub fn trained(&self, game: &str) -> Vec<RunEntry> {
        let mut runs = RunEntry::find(&self.folder, game).unwrap_or_default();
        runs.sort_by_key(|entry| run_number(&entry.run.experiment));
        runs
    }

    pub fn next_run_name(&self, hidden: usize) -> String {
        let runs = files::list(&self.folder.join("checkpoints")).unwrap_or_default();
        let numbers = runs
            .iter()
            .filter_map(|run| run_number(run.file_name()?.to_str()?));
        let number = numbers.max().unwrap_or(0).saturating_add(1);
        format!("your-ai-{number}-hidden-{hidden}")
    }
}

/// Which of the user's trainings has this name.
pub fn run_number(name: &str) -> Option<u64> {
    name.strip_prefix("your-ai-")?
        .split('-')
        .next()?
        .parse()
        .ok()
}

/// A player's name, short enough for a panel.
pub fn player_title(name: &str) -> String {
    if let (bare, Some(plies)) = tdlab_play::names::split_suffix(name) {
        return format!("{}@{plies}", player_title(bare));
    }
    let path = Path::new(name);
    let mut folders = path.ancestors().take(3);
    let run = folders.find_map(|folder| RunFolder::new(folder.to_owned()).read().ok());
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    match run {
        _ if path.ends_with(OPPONENT) => "your AI".into(),
        Some(run) => {
            let games = tdlab_report::thousands(stem.parse().unwrap_or(run.status.progress.games));
            format!("{}, seed {}, {games} games", run.experiment, run.seed)
        }
        None if path.is_file() => stem.into_owned(),
        None => name.into(),
    }
}
