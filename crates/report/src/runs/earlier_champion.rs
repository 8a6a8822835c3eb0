//! Reporting on runs from before a release replaced the champion.

use tdlab_core::Result;
use tdlab_experiment::{GameKind, StoredRun, stored_name};

use super::evidence::Evidence;

impl Evidence {
    /// Says where `champion` in the runs' settings is not the one that this program has.
    pub fn note_earlier_champions(&mut self) -> Result<()> {
        let game = GameKind::named(&self.claims[0].config.game)?;
        let mut note = |is_so: &dyn Fn(&StoredRun) -> bool, how: &str, advice: &str| {
            let count = self.claims.iter().filter(|run| is_so(run)).count();
            if count > 0 {
                self.warnings.push(format!(
                    "{count} of the runs {how} the champion of an earlier tdlab. {advice}"
                ));
            }
        };
        note(
            &|run| (run.status.measures.opponents.iter()).any(|it| it.is_an_earlier_champion()),
            "got scores against",
            "`tdlab run` scores their checkpoints against today's, or `tdlab evaluate` if the file \
             does not name it.",
        );
        note(
            &|run| run.started_from_an_earlier_champion(&game),
            "started from",
            "To start from today's, use another name, and `hidden` sizes that hold it.",
        );
        note(
            &|run| run.trained_against_an_earlier_champion(&game),
            "trained against",
            "`tdlab run` trains them again.",
        );
        Ok(())
    }

    /// Once some runs have met today's champion, those that met an earlier one count as unscored.
    /// Otherwise the runs would not share that opponent, and another would silently be the judge.
    pub fn keep_to_one_champion(&mut self) {
        let all = self.claims.iter().map(|run| &run.status.measures.opponents);
        let mut met = Vec::from_iter(all.flatten().cloned());
        met.sort_by(|a, b| a.name.cmp(&b.name));
        met.dedup_by(|a, b| a.name == b.name);
        for run in &mut self.claims {
            for (place, own) in run.status.measures.opponents.clone().iter().enumerate() {
                if own.is_an_earlier_champion()
                    && let Some(today) = met.iter().find(|it| it.name == stored_name(&own.name))
                {
                    for column in own.columns() {
                        run.metrics.empty_unless(&column, |_| false);
                    }
                    run.rename_opponent(place, today.name.clone());
                    run.status.measures.opponents[place].fingerprint = today.fingerprint.clone();
                }
            }
        }
    }
}
