//! Runs that were trained by other code than this program's, or than each other's.

use tdlab_core::Result;
use tdlab_experiment::code::{Code, examine};
use tdlab_experiment::{GameKind, StoredRun};

use super::evidence::Evidence;
use crate::sorting::grouped;

impl Evidence {
    /// Marks the runs that this program would not train as they were trained. Gives the part that
    /// has changed for the first of them that is planned.
    pub fn mark_changed_code(&mut self) -> Result<Option<String>> {
        let game = GameKind::named(&self.claims[0].config.game)?;
        let mut runs = Vec::new();
        for run in self.claims.iter_mut().chain(&mut self.tuning) {
            if run.config.game == game.facts.name {
                let folder = run.folder.configuration().to_owned();
                runs.push(((folder, run.identity().to_string()), run));
            }
        }
        let mut changed = None;
        for (_, seeds) in grouped(runs) {
            match examine(&game, &Vec::from_iter(seeds.iter().map(|run| &**run)), None) {
                Code::Unproven(_) | Code::Unknown(_) => {}
                Code::Same => seeds.into_iter().for_each(|run| run.code = None),
                Code::Changed(part) => {
                    if seeds[0].code.is_none() {
                        changed.get_or_insert(part);
                    }
                    for run in seeds {
                        let earlier = format!("earlier in {}", run.experiment);
                        run.code.get_or_insert(earlier);
                    }
                }
            }
        }
        Ok(changed)
    }
}

/// Leaves a run's `code` set only where that tells it from other runs of its settings, which it
/// must not be pooled with.
pub fn keep_codes_apart(runs: &mut [StoredRun]) {
    let mut by_settings = Vec::new();
    for run in runs {
        let code = run.code.take();
        by_settings.push((run.identity().to_string(), (code, run)));
    }
    for (_, mut alike) in grouped(by_settings) {
        // A program that lacks the runs' parts can still compare their fingerprints.
        let mut current = alike.iter().filter(|(code, _)| code.is_none());
        let usual = current.find_map(|(_, run)| run.status.behaviour.clone());
        for (code, run) in alike.iter_mut().filter(|(code, _)| code.is_none()) {
            let both = usual.as_ref().zip(run.status.behaviour.as_ref());
            if both.is_some_and(|(usual, own)| run.config.changed_part(usual, own).is_some()) {
                *code = Some(format!("that of {}", run.experiment));
            }
        }
        if alike.iter().any(|(code, _)| *code != alike[0].0) {
            for (code, run) in alike {
                run.code = Some(code.unwrap_or("current".into()));
            }
        }
    }
}
