//! Which settings make a run the run that it is.

use tdlab_core::files;
use tdlab_learn::Schedule;

use super::run_config::{CLASSIC, Config};
use super::settings::{Settings, plain};

/// The keys of the first release that have a default. They count in a run's key whatever their
/// values, and nothing may be added to them.
const ALWAYS_COUNTED: [&str; 18] = [
    "game",
    "network.hidden",
    "network.activation",
    "network.inputs",
    "network.outputs",
    "learner.method",
    "learner.lambda",
    "learner.alpha",
    "learner.warmup",
    "learner.loss",
    "learner.batch",
    "learner.optimiser",
    "learner.weight_decay",
    "learner.targets",
    "learner.look_ahead",
    "learner.discount",
    "learner.exploration",
    "learner.random_opening",
];

/// What `adam` and `muon` did before they had options. Runs of that time name none, so these values
/// do not count in a run's key.
fn first_options(optimiser: &str) -> Settings {
    let mut options = vec![
        ("beta1", 0.9.into()),
        ("beta2", 0.998.into()),
        ("epsilon", 1e-8.into()),
    ];
    match optimiser {
        "adam" => {}
        "muon" => options.extend([("iterations", 5.into()), ("first_layer", false.into())]),
        _ => options.clear(),
    }
    let setting = |(name, value)| (format!("learner.optimiser_options.{name}"), value);
    options.into_iter().map(setting).collect()
}

impl Config {
    /// The settings that decide a run's results. A default that follows another key is left out
    /// when it does, and so are the last values of a constant schedule.
    pub fn reported(&self) -> Settings {
        let mut config = self.clone();
        let (learner, evaluation) = (&mut config.learner, &mut config.evaluation);
        for (first, last) in [
            (learner.alpha, &mut learner.final_alpha),
            (learner.lambda, &mut learner.final_lambda),
            (learner.exploration, &mut learner.final_exploration),
        ] {
            if learner.schedule == Schedule::Constant || *last == Some(first) {
                *last = None;
            }
        }
        if evaluation.final_games == Some(evaluation.games) {
            evaluation.final_games = None;
        }
        let mut settings = config.settings();
        settings.retain(|key, _| !key.starts_with("output."));
        for (key, value) in first_options(&self.learner.optimiser) {
            settings.entry(key).or_insert(value);
        }
        settings
    }

    /// Those that are [reported](Self::reported), with every key that follows another filled in.
    pub fn stated(&self) -> Settings {
        let mut settings = self.reported();
        for (follower, leader) in [
            ("learner.final_alpha", "learner.alpha"),
            ("learner.final_lambda", "learner.lambda"),
            ("learner.final_exploration", "learner.exploration"),
            ("evaluation.final_games", "evaluation.games"),
        ] {
            let value = settings[leader].clone();
            settings.entry(follower).or_insert(value);
        }
        settings
    }

    /// Those of the reported settings that decide the weights, with contents in place of names. A
    /// constant schedule is the usual one with no last values.
    pub fn training(&self) -> Settings {
        let mut settings = self.reported();
        settings.retain(|key, _| !key.starts_with("evaluation."));
        for (key, content) in &self.contents {
            settings.insert(key.clone(), content.as_str().into());
        }
        if self.learner.schedule == Schedule::Constant {
            settings.insert("learner.schedule".into(), "linear".into());
        }
        settings
    }

    /// Stands for all that decides a run's weights after any number of games. Folders store it, so
    /// it must stay the same in later releases: a key that is added counts only when it differs
    /// from its default, and that default may never change.
    pub(crate) fn run_key(&self, seed: u64, parents_weights: Option<&str>) -> String {
        let is_scheduled = self.learner.scheduled_key().is_some();
        let first_options = first_options(&self.learner.optimiser);
        let mut lines = Vec::new();
        for (key, value) in &self.training() {
            let is_default = CLASSIC.get(key).or(first_options.get(key)) == Some(value);
            let counts = match key.as_str() {
                "start_from" => false,
                "games" => is_scheduled,
                "learner.schedule" => is_scheduled && !is_default,
                "learner.replay_window" => self.learner.replay > 0,
                key => !is_default || ALWAYS_COUNTED.contains(&key),
            };
            if counts {
                lines.push(format!("{key}={}\n", plain(Some(value))));
            }
        }
        lines.sort();
        lines.push(format!("seed={seed}\n"));
        lines.extend(parents_weights.map(String::from));
        files::fingerprint(lines)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::{config_of, plan};

    /// Folders store it. If this fails, some of them have just become unreadable.
    #[test]
    fn a_runs_key_never_changes() {
        assert_eq!(Config::default().run_key(1, None), "7b4eb6cde20e106d");
        let key = |overrides: &str| config_of(&format!("games=2 {overrides}")).run_key(1, None);
        assert_eq!(key("game=pong"), "0e0d1f1b65febd1e");
        assert_eq!(key("learner.replay_window=9"), "7b4eb6cde20e106d");
        assert_eq!(key("learner.schedule=cosine"), "7b4eb6cde20e106d");
        assert_eq!(key("learner.final_alpha=0"), "48e4fc0c26a767d8");
        assert_eq!(key("learner.average=0.5"), "a47ccfef27f47e39");
        let cosine = "learner.final_alpha=0 learner.schedule=cosine";
        assert_eq!(key(cosine), "6777fd5aadc3e738");
        let pruning = "learner.targets=averaged learner.shortlist=2";
        assert_eq!(key(pruning), "0bc837ebf000ca26");
        let reviving = "network.activation=relu learner.optimiser=adam learner.revive=true";
        assert_eq!(key(reviving), "5023d077b689ec68");
        let with_beta2 = |beta2| format!("{reviving} learner.optimiser_options.beta2={beta2}");
        let (usual, other) = (with_beta2(0.998), with_beta2(0.99));
        assert!(key(&usual) == key(reviving) && key(&other) != key(reviving));
        let replaying = "learner.method=lambda-return learner.batch=2 learner.replay=1";
        assert_eq!(key(replaying), "2a3482cfe50d6e61");
        let with_options = "network.model=residual learner.method=tdc";
        assert_eq!(key(with_options), "96edd84ec1527843");
    }

    #[test]
    fn a_constant_schedule_is_the_run_with_no_last_values() {
        let text = "[learner]\nschedule = 'Constant'\n\
                    final_alpha = 0\nfinal_lambda = 0\nfinal_exploration = 1";
        let constant = plan(text, &[]).unwrap().remove(0).config;
        let unset = Config::default();
        assert_eq!(constant.run_key(1, None), unset.run_key(1, None));
        assert_eq!(constant.training(), unset.training());
        assert_eq!(
            constant.learner.rates(70, 100),
            unset.learner.rates(70, 100)
        );
        assert!(constant.can_be_extended());
    }
}
