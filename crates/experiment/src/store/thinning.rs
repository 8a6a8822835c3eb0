//! Deleting what a run's folder need not keep.

use std::fs;
use std::path::{Path, PathBuf};

use tdlab_core::{Result, files};
use tdlab_learn::Spacing;

use super::folder::RunFolder;

impl RunFolder {
    pub(crate) fn delete_checkpoint(&self, games: u64) -> Result<()> {
        for record in self.records(games).iter().rev() {
            files::remove(record)?;
        }
        files::remove(&self.checkpoint_path(games))
    }

    /// Deletes checkpoints, with their games, until `keep` are left. The newest and the `spared`
    /// stay, and each time the one that leaves the smallest gap goes, so the rest stay spread over
    /// the run.
    pub(crate) fn thin(&self, keep: u64, spared: &[u64], spacing: Spacing) -> Result<()> {
        let mut saved = self.checkpoints()?;
        // Far too many are halved first, since choosing each one by its gap would take too long.
        while saved.len() > 4 * (keep as usize + spared.len()) {
            for games in saved.iter().rev().skip(1).step_by(2) {
                if !spared.contains(games) {
                    self.delete_checkpoint(*games)?;
                }
            }
            saved = self.checkpoints()?;
        }
        while saved.len() as u64 > keep {
            let gap = |at: usize| {
                let (before, after) = (if at == 0 { 0 } else { saved[at - 1] }, saved[at + 1]);
                match spacing {
                    Spacing::Even => (after - before) as f64,
                    // The untrained network goes first, as it has no place on that scale.
                    Spacing::Log if saved[at] == 0 => 0.0,
                    Spacing::Log => after as f64 / before as f64,
                }
            };
            let candidates = (0..saved.len() - 1).filter(|&at| !spared.contains(&saved[at]));
            let Some(doomed) = candidates.min_by(|&a, &b| gap(a).total_cmp(&gap(b))) else {
                break;
            };
            self.delete_checkpoint(saved.remove(doomed))?;
        }
        Ok(())
    }

    /// The hidden files that a kill in the middle of a save has left behind.
    pub(crate) fn litter(&self) -> Vec<PathBuf> {
        let mut litter = litter_in(&self.path);
        for file in [self.checkpoint_path(0), self.record_path(0, 1)] {
            litter.extend(file.parent().into_iter().flat_map(litter_in));
        }
        litter
    }
}

pub fn litter_in(folder: &Path) -> Vec<PathBuf> {
    const KINDS: [&str; 10] = [
        ".safetensors.",
        ".json.",
        ".csv.",
        ".toml.",
        ".tfevents.",
        ".svg.",
        ".png.",
        ".html.",
        ".pdf.",
        ".tex.",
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_the_newest_checkpoint_and_spreads_the_rest() {
        let folder = tempfile::tempdir().unwrap();
        let run = RunFolder::new(folder.path().into());
        for games in 0..=40 {
            files::save(&run.checkpoint_path(games), "").unwrap();
            files::save(&run.record_path(games, 1), "").unwrap();
            run.thin(5, &[], Spacing::Even).unwrap();
        }
        let kept = run.checkpoints().unwrap();
        let is_spread = kept.windows(2).all(|pair| pair[1] - pair[0] <= 16);
        assert!(kept.len() == 5 && kept[4] == 40 && is_spread, "{kept:?}");
        assert_eq!(files::list(&run.path.join("games")).unwrap().len(), 5);
    }

    #[test]
    fn checkpoints_at_doublings_stay_spread_on_that_scale() {
        let folder = tempfile::tempdir().unwrap();
        let run = RunFolder::new(folder.path().into());
        for games in [0, 1, 2, 4, 8, 16, 32, 64] {
            files::save(&run.checkpoint_path(games), "").unwrap();
        }
        run.thin(4, &[], Spacing::Log).unwrap();
        assert_eq!(run.checkpoints().unwrap(), [1, 4, 16, 64]);
    }
}
