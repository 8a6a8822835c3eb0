//! Deleting what a run's folder need not keep.

use std::fs;
use std::path::{Path, PathBuf};

use tdlab_core::{Result, files};

use super::RunFolder;

impl RunFolder {
    pub(super) fn delete_checkpoint(&self, games: u64) -> Result<()> {
        self.records(games)
            .into_iter()
            .rev()
            .chain([self.checkpoint_path(games)])
            .try_for_each(|path| files::remove(&path))
    }

    /// Deletes checkpoints, with their games, until `keep` are left. The newest and the `spared`
    /// stay, and each time the one that leaves the smallest gap goes, so the rest stay spread over
    /// the run.
    pub(super) fn thin(&self, keep: u64, spared: &[u64]) -> Result<()> {
        let mut saved = self.checkpoints()?;
        // Far too many are halved first, since choosing each one by its gap would take too long.
        while saved.len() > 4 * (keep as usize + spared.len()) {
            let mut doomed = saved
                .iter()
                .rev()
                .skip(1)
                .step_by(2)
                .filter(|games| !spared.contains(games));
            doomed.try_for_each(|&games| self.delete_checkpoint(games))?;
            saved = self.checkpoints()?;
        }
        while saved.len() as u64 > keep {
            let gap = |&at: &usize| saved[at + 1] - if at == 0 { 0 } else { saved[at - 1] };
            let candidates = (0..saved.len() - 1).filter(|&at| !spared.contains(&saved[at]));
            let Some(doomed) = candidates.min_by_key(gap) else {
                break;
            };
            self.delete_checkpoint(saved.remove(doomed))?;
        }
        Ok(())
    }

    /// The hidden files that a kill in the middle of a save has left behind.
    pub(super) fn litter(&self) -> Vec<PathBuf> {
        let folders = [
            self.checkpoint_path(0),
            self.record_path(0, 1),
            self.config_path(),
        ];
        folders
            .iter()
            .filter_map(|file| file.parent())
            .flat_map(litter_in)
            .collect()
    }

    /// The caller holds the folder's lock.
    pub(super) fn sweep_up(&self) {
        remove_litter(&self.litter());
    }
}

pub fn litter_in(folder: &Path) -> Vec<PathBuf> {
    const KINDS: [&str; 8] = [
        ".safetensors.",
        ".json.",
        ".csv.",
        ".toml.",
        ".tfevents.",
        ".svg.",
        ".png.",
        ".html.",
    ];
    let mut inside = files::list(folder).unwrap_or_default();
    inside.retain(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with('.')
            && KINDS.iter().any(|kind| name.contains(kind))
            && !name.ends_with(".swp")
    });
    inside
}

pub fn remove_litter(litter: &[PathBuf]) {
    for path in litter {
        fs::remove_file(path).ok();
    }
}
