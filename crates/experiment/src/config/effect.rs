//! Which settings have no effect on a configuration's final score.

use tdlab_core::game::Chance;
use tdlab_games::GameKind;
use tdlab_learn::{Schedule, Targets};
use tdlab_net::Head;

use super::run_config::Config;

/// A setting that does nothing in some configuration.
#[derive(Clone, Copy)]
pub struct Idle {
    pub key: &'static str,
    /// The rest of a sentence that starts "KEY has no effect".
    pub why: &'static str,
}

impl Config {
    /// Settings that are refused when they cannot act, such as `weight_decay` without Adam, are not
    /// among these.
    pub(super) fn idle_settings(&self) -> Vec<Idle> {
        let (network, learner) = (&self.network, &self.learner);
        let game = GameKind::named(&self.game).expect("the game was found when this was read");
        let has_dice = game.facts.chance == Chance::Throughout;
        let searches = learner.targets == Targets::Leaf
            && (learner.look_ahead > 0 || game.facts.has_forcing_moves);
        let mut idle = Vec::new();
        let mut add = |key, why| idle.push(Idle { key, why });

        if network.has_usual_model() && network.hidden.is_empty() {
            add("network.activation", "without a hidden layer");
            add("learner.revive", "without a hidden layer");
        }
        if learner.key_with_another_last_value().is_none() {
            let why = "unless `final_alpha`, `final_lambda` or `final_exploration` differs from \
                       its first value";
            add("learner.schedule", why);
        }
        if learner.schedule == Schedule::Constant {
            let why = "with `learner.schedule = \"constant\"`";
            add("learner.final_alpha", why);
            add("learner.final_lambda", why);
            add("learner.final_exploration", why);
        }
        if learner.warmup <= 1 {
            add("learner.warmup", "unless it is 2 or more");
        }
        if learner.batch as u64 >= self.games {
            add("learner.batch", "once it holds all of a run's `games`");
        }
        if network.outputs == Head::Linear {
            add("learner.loss", "with `network.outputs = \"linear\"`");
        }
        if learner.replay == 0 {
            add("learner.replay_window", "without `learner.replay`");
        }
        if learner.starts.is_none() {
            add("learner.start_share", "without `learner.starts`");
        } else if learner.start_share == 0.0 {
            add("learner.starts", "with `learner.start_share = 0`");
        } else if learner.start_share == 1.0 {
            let why = "when every game begins at one of `learner.starts`";
            add("learner.random_opening", why);
        }
        if !has_dice {
            add("learner.shortlist", "in a game without dice");
        }
        if !has_dice && !searches {
            let why =
                "where there are no dice to average over and no `learner.look_ahead` to search";
            add("learner.targets", why);
        }
        if learner.method == "tdc" && learner.lambda == 1.0 && learner.rates(1, 1).lambda == 1.0 {
            add("learner.options.beta", "in `tdc` when λ is 1");
        }
        add("evaluation.every", "on the final score");
        add("evaluation.spacing", "on the final score");
        add("evaluation.diagnostic_games", "on the final score");
        if self.evaluation.final_games.is_some() {
            let why = "on the final score when `evaluation.final_games` is set";
            add("evaluation.games", why);
        }
        idle
    }

    /// The settings that decide the final score, as text. It is equal for two configurations that
    /// are the same run, scored in the same way. The options must have been filled in.
    pub(super) fn effective_settings(&self) -> String {
        let mut settings = self.training();
        for Idle { key, .. } in self.idle_settings() {
            settings.remove(key);
        }
        if let Some(Ok(path)) = self.start_from.as_deref().map(std::fs::canonicalize) {
            settings.insert("start_from".into(), path.display().to_string().into());
        }
        // Reports judge by the last match against the first opponent.
        let evaluation = &self.evaluation;
        let (opponent, games) = (evaluation.opponents.first(), evaluation.games_at_end());
        format!("{settings}{opponent:?} {games} {}", evaluation.look_ahead)
    }
}

#[cfg(test)]
mod tests {
    use tdlab_learn::Training;
    use tdlab_net::Device;

    use super::*;
    use crate::tests::config_of;

    /// Trains with each of two values of `key`. Says whether the weights are the same, and holds
    /// what is said of the settings to that.
    #[track_caller]
    fn is_idle(key: &str, values: [&str; 2], shared: &str) -> bool {
        let [(a, said_of_a), (b, said_of_b)] = values.map(|value| {
            let config = config_of(&format!("games=4 network.hidden=3 {shared} {key}={value}"));
            let game = GameKind::named(&config.game).unwrap();
            let recipe = config.recipe(&game, 1).unwrap();
            let first = recipe.first_state().unwrap();
            let mut training = Training::resume(recipe.clone(), Device::Cpu, &first).unwrap();
            while !training.is_finished() {
                training.play_batch(None).unwrap();
            }
            let checkpoint = recipe.checkpoint(training.state().unwrap());
            (checkpoint.weights.values, config.effective_settings())
        });
        assert_eq!(a == b, said_of_a == said_of_b, "{key} with {shared}");
        a == b
    }

    #[test]
    fn a_setting_is_idle_just_where_it_leaves_the_weights_alone() {
        let activation = |shared| is_idle("network.activation", ["tanh", "relu"], shared);
        assert!(activation("network.hidden=[]") && !activation(""));
        let cosine = |shared| is_idle("learner.schedule", ["linear", "cosine"], shared);
        assert!(cosine("learner.final_lambda=0.7") && !cosine("learner.final_lambda=0"));
        let constant = |shared| is_idle("learner.schedule", ["linear", "constant"], shared);
        assert!(constant("") && !constant("learner.final_exploration=1"));
        let final_alpha = |shared| is_idle("learner.final_alpha", ["0", "0.05"], shared);
        assert!(final_alpha("learner.schedule=constant") && !final_alpha(""));
        let batch = |shared| is_idle("learner.batch", ["4", "5"], shared);
        assert!(batch("") && !batch("games=5"));
        let loss = |shared| is_idle("learner.loss", ["squared", "cross-entropy"], shared);
        assert!(loss("network.outputs=linear") && !loss(""));
        let window = |shared| is_idle("learner.replay_window", ["5", "500"], shared);
        assert!(window("learner.method=lambda-return learner.batch=2"));
        let replaying = "learner.method=lambda-return learner.batch=2 learner.replay=2";
        assert!(!window(replaying));
        let beta = |shared| is_idle("learner.options.beta", ["0", "0.1"], shared);
        assert!(beta("learner.method=tdc learner.lambda=1") && !beta("learner.method=tdc"));
        let warmup = |values| is_idle("learner.warmup", values, "");
        assert!(warmup(["0", "1"]) && !warmup(["1", "2"]));
        let averaged = |shared| is_idle("learner.targets", ["sampled", "averaged"], shared);
        assert!(averaged("game=pong") && !averaged(""));
        assert!(is_idle("learner.targets", ["sampled", "leaf"], "game=pong"));
        let shared = "game=pong learner.targets=averaged";
        assert!(is_idle("learner.shortlist", ["0", "2"], shared));
        let shared = "game=pong learner.targets=leaf";
        assert!(!is_idle("learner.look_ahead", ["0", "2"], shared));
    }
}
